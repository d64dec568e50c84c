// The shaders of foundry.map. Its other textures are plain walls.

textures/foundry/sky
{
	surfaceparm sky
	surfaceparm noimpact
	surfaceparm nolightmap
	q3map_sunExt 1 0.9 0.7 130 140 50 2 8
	q3map_skyLight 70 4
	skyParms - 512 -
	{
		map textures/foundry/sky.png
		tcMod scale 2 2
		tcMod scroll 0.01 0.02
	}
}

textures/foundry/lamp
{
	surfaceparm nolightmap
	q3map_surfaceLight 2500
	{
		map textures/foundry/lamp.png
	}
}

textures/foundry/grating
{
	surfaceparm alphashadow
	surfaceparm trans
	cull none
	{
		map textures/foundry/grating.png
		alphaFunc GE128
		depthWrite
	}
	{
		map $lightmap
		blendFunc filter
		depthFunc equal
	}
}

textures/foundry/fog
{
	surfaceparm fog
	surfaceparm trans
	surfaceparm nonsolid
	surfaceparm nolightmap
	fogParms ( 0.55 0.25 0.08 ) 256
}
