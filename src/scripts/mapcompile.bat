@echo off
rem Runs the four tools that lie beside this file. Drop maps or a folder on it, or give it flags: -help lists them.
setlocal DisableDelayedExpansion

rem A drop gives a full path, and opens a window that would close before it can be read.
set wait=
if "%~1"=="%~f1" set wait=-pause
"%~dp0mapcsg.exe" -as-mapcompile "%~dp0." %wait% %*
exit /b %errorlevel%
