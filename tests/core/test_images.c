/* Compression, pictures and JSON. */
#include "core/formats/archive/deflate.h"
#include "core/formats/image/image.h"
#include "core/formats/json.h"
#include "test.h"

#define BYTES(literal) ((Bytes){(const uint8_t *)(literal), sizeof(literal) - 1})

static void check_compression(Test *t) {
    static const int sizes[] = {0, 1, 3, 300, 150000};
    for (size_t i = 0; i < 2 * COUNT_OF(sizes); i++) {
        test_case(t, "%d bytes come back, %s", sizes[i / 2], i % 2 ? "noisy" : "repetitive");
        Writer plain = {.arena = t->arena};
        for (int at = 0; at < sizes[i / 2]; at++)
            write_8(&plain, i % 2 ? (int)exp(test_random(t, 0, 5.5)) : at / 700 + at % 7);
        Bytes packed = zlib_pack(t->arena, bytes_of(&plain.bytes)), again;
        size_t size = (size_t)plain.bytes.count;
        EXPECT(t, zlib_unpack(t->arena, packed, size, &again) && bytes_equal(again, bytes_of(&plain.bytes)));
        EXPECT(t, !zlib_unpack(t->arena, packed, size + 1, &again));
        EXPECT(t, !zlib_unpack(t->arena, (Bytes){packed.data, packed.size - 1}, size, &again));
        if (size > 1000) EXPECT(t, packed.size < (i % 2 ? size : size / 20));
    }
    test_case(t, "fixed and stored blocks, and the checksum");
    Bytes plain;
    EXPECT(t, inflate_bytes(t->arena, BYTES("\x4b\x4c\x4a\x4e\x04\x23\x00"), 9, &plain) &&
                  bytes_equal(plain, BYTES("abcabcabc")));
    EXPECT(t, inflate_bytes(t->arena, BYTES("\x01\x02\x00\xfd\xffhi"), 2, &plain) &&
                  bytes_equal(plain, BYTES("hi")));
    EXPECT_EQ(t, crc32_of(BYTES("123456789")), 0xcbf43926);
}

static void check_images(Test *t) {
    for (int kind = 0; kind < 4; kind++) {
        test_case(t, "a PNG comes back: %s colours, %s", kind / 2 ? "many" : "few",
                  kind % 2 ? "opaque" : "clear");
        Image image = image_create(t->arena, 37, 21), again;
        size_t size = (size_t)4 * 37 * 21;
        for (size_t i = 0; i < size; i++)
            image.pixels[i] = kind % 2 && i % 4 == 3 ? 255 : (uint8_t)test_random(t, 0, kind / 2 ? 256 : 3);
        Bytes file = image_encode_png(t->arena, image);
        EXPECT(t, image_parse(t->arena, file, "a.png", &again, t->diag) && again.width == 37 &&
                      memcmp(again.pixels, image.pixels, size) == 0);
        for (size_t cut = 0; cut < file.size; cut += 41)
            EXPECT(t, !image_parse(t->arena, (Bytes){file.data, cut}, "a.png", &again, t->diag));
    }
    test_case(t, "a TGA in runs, from the bottom");
    Image image;
    Bytes tga = BYTES("\0\0\x0a\0\0\0\0\0\0\0\0\0\2\0\2\0\x18\0\x82\3\2\1\0\6\5\4");
    if (EXPECT(t, image_parse(t->arena, tga, "a.tga", &image, t->diag)))
        EXPECT(t, bytes_equal((Bytes){image.pixels, 16}, BYTES("\1\2\3\xff\4\5\6\xff\1\2\3\xff\1\2\3\xff")));
    EXPECT(t, !image_parse(t->arena, (Bytes){tga.data, tga.size - 1}, "a.tga", &image, t->diag));
    EXPECT_MESSAGE(t, "bad-image", "cut short");
}

void test_images(Test *t) {
    check_compression(t);
    check_images(t);

    test_case(t, "JSON holds any bytes");
    Json json = {.out.arena = t->arena};
    json_object(&json, NULL);
    json_text(&json, "a\"", "</b>\\\n\xc3\xa9\xe9\xed\xa0\x80");
    json_vector(&json, "v", vec3(1.25, -0.0, INFINITY), 3);
    json_float(&json, "f", 0.1F);
    json_end_object(&json);
    EXPECT_TEXT(
        t, writer_text(&json.out),
        "{\"a\\\"\":\"\\u003c/b\\u003e\\\\\\u000a\xc3\xa9\\u00e9\\u00ed\\u00a0\\u0080\",\"v\":[1.25,0,null],"
        "\"f\":0.100000001}");
}
