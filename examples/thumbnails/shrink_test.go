package main

import (
	"bytes"
	"image"
	"image/color"
	"image/jpeg"
	"image/png"
	"os"
	"strings"
	"testing"
)

func encodePNG(t *testing.T, picture image.Image) []byte {
	t.Helper()
	var encoded bytes.Buffer
	if err := png.Encode(&encoded, picture); err != nil {
		t.Fatal(err)
	}
	return encoded.Bytes()
}

func TestThumbnailsKeepFormatAndProportions(t *testing.T) {
	sample, err := os.ReadFile("sample.png")
	if err != nil {
		t.Fatal(err)
	}
	var tall bytes.Buffer
	if err := jpeg.Encode(&tall, image.NewGray(image.Rect(0, 0, 3, 1000)), nil); err != nil {
		t.Fatal(err)
	}
	for _, c := range []struct {
		original []byte
		format   string
		want     size
	}{
		{sample, "png", size{128, 96}},
		{tall.Bytes(), "jpeg", size{1, 128}},
		{encodePNG(t, image.NewGray(image.Rect(0, 0, 5, 7))), "png", size{5, 7}},
	} {
		thumbnail, got, err := shrink(c.original)
		config, format, _ := image.DecodeConfig(bytes.NewReader(thumbnail))
		if err != nil || got != c.want || format != c.format || (size{config.Width, config.Height}) != c.want {
			t.Errorf("got a %s of %v, error %v; want a %s of %v", format, got, err, c.format, c.want)
		}
	}
}

func TestPixelsAreAveraged(t *testing.T) {
	stripes := image.NewGray(image.Rect(0, 0, 2, 2))
	stripes.Pix = []byte{0, 200, 0, 200}
	if got := average(stripes, size{1, 1}).RGBAAt(0, 0); got != (color.RGBA{100, 100, 100, 255}) {
		t.Errorf("got %v", got)
	}
}

func TestBadPhotosAreRefusedWithTheCause(t *testing.T) {
	whole := encodePNG(t, image.NewGray(image.Rect(0, 0, 64, 64)))
	for want, original := range map[string][]byte{
		"not a PNG or a JPEG": []byte("hello"),
		"damaged":             whole[:len(whole)-20],
		"20000 by 1 pixels":   encodePNG(t, image.NewGray(image.Rect(0, 0, 20000, 1))),
	} {
		if _, _, err := shrink(original); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %s", err, want)
		}
	}
}
