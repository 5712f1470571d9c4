package main

import (
	"bytes"
	"fmt"
	"image"
	"image/draw"
	"image/jpeg"
	"image/png"
)

const (
	thumbnailSide = 128
	// A small file can declare a huge picture. These keep a decoded one within the plugin's memory.
	maxSide   = 16384
	maxPixels = 25_000_000
)

// shrink returns a thumbnail in the photo's own format.
func shrink(original []byte) ([]byte, size, error) {
	config, format, err := image.DecodeConfig(bytes.NewReader(original))
	if err != nil {
		return nil, size{}, fmt.Errorf("the photo is not a PNG or a JPEG: %w", err)
	}
	if w, h := config.Width, config.Height; min(w, h) < 1 || max(w, h) > maxSide || w*h > maxPixels {
		return nil, size{}, fmt.Errorf("the photo is %d by %d pixels; the limit is %d on a side and %d million in all",
			w, h, maxSide, maxPixels/1_000_000)
	}
	decoded, _, err := image.Decode(bytes.NewReader(original))
	if err != nil {
		return nil, size{}, fmt.Errorf("the photo is damaged: %w", err)
	}

	fitted := fit(config.Width, config.Height)
	var encoded bytes.Buffer
	if small := average(decoded, fitted); format == "jpeg" {
		err = jpeg.Encode(&encoded, small, nil)
	} else {
		err = png.Encode(&encoded, small)
	}
	return encoded.Bytes(), fitted, err
}

// fit keeps the proportions, and never enlarges.
func fit(width, height int) size {
	longest := max(width, height, thumbnailSide)
	return size{Width: max(width*thumbnailSide/longest, 1), Height: max(height*thumbnailSide/longest, 1)}
}

// average makes each new pixel the mean of those that it covers.
func average(source image.Image, to size) *image.RGBA {
	from := source.Bounds()
	sums := make([]int, 4*to.Width*to.Height)
	counts := make([]int, to.Width*to.Height)
	row := image.NewRGBA(image.Rect(0, 0, from.Dx(), 1))
	for y := range from.Dy() {
		draw.Draw(row, row.Rect, source, from.Min.Add(image.Pt(0, y)), draw.Src)
		start := y * to.Height / from.Dy() * to.Width
		for x := range from.Dx() {
			pixel := start + x*to.Width/from.Dx()
			counts[pixel]++
			for channel, value := range row.Pix[4*x : 4*x+4] {
				sums[4*pixel+channel] += int(value)
			}
		}
	}
	small := image.NewRGBA(image.Rect(0, 0, to.Width, to.Height))
	for i, sum := range sums {
		small.Pix[i] = uint8(sum / counts[i/4])
	}
	return small
}
