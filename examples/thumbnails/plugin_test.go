//go:build !wasip1

package main

import (
	"bytes"
	"encoding/json"
	"image"
	"image/jpeg"
	"image/png"
	"math/rand/v2"
	"net/http"
	"strings"
	"testing"

	"github.com/kilnhost/kiln/host"
	"github.com/kilnhost/kiln/internal/hosttest"
)

func TestPhotosBecomeThumbnails(t *testing.T) {
	tenant := hosttest.Start(t, host.Config{}).NewTenant(t)
	plugin := tenant.InstallExample("thumbnails")
	fetch := func(photo string) hosttest.Response {
		var accepted struct{ ID, URL string }
		if got := hosttest.Do(t, http.MethodPost, plugin+"/photos", photo); got.Status != http.StatusAccepted || json.Unmarshal([]byte(got.Body), &accepted) != nil {
			t.Fatalf("got %+v", got)
		}
		tenant.Finished(queueName, accepted.ID)
		return hosttest.Get(t, accepted.URL)
	}

	noise := image.NewRGBA(image.Rect(0, 0, 800, 600)) // As a PNG it is several chunks of a blob.
	hosttest.Must(rand.NewChaCha8([32]byte{}).Read(noise.Pix))
	var asPNG, asJPEG bytes.Buffer
	if png.Encode(&asPNG, noise) != nil || jpeg.Encode(&asJPEG, noise, nil) != nil {
		t.Fatal("cannot encode the photo")
	}
	for format, photo := range map[string]string{"png": asPNG.String(), "jpeg": asJPEG.String()} {
		got := fetch(photo)
		config, kind, err := image.DecodeConfig(strings.NewReader(got.Body))
		if err != nil || kind != format || config.Width != 128 || config.Height != 96 || got.Header.Get("Content-Type") != "image/"+format {
			t.Errorf("%s: got %d, %s of %d by %d, %v", format, got.Status, kind, config.Width, config.Height, err)
		}
	}
	if got := fetch("not a photo"); got.Status != http.StatusUnprocessableEntity {
		t.Errorf("got %+v", got)
	}
	if got := hosttest.Get(t, plugin+"/photos/none"); got.Status != http.StatusNotFound {
		t.Errorf("got %+v", got)
	}
}
