// Command thumbnails is a Kiln plugin that takes photos over HTTP and shrinks them in the background.
package main

import (
	"context"
	"crypto/rand"
	"encoding/json"
	"errors"
	"fmt"
	"log/slog"
	"net/http"

	"github.com/kilnhost/kiln/sdk/go/blob"
	"github.com/kilnhost/kiln/sdk/go/kiln"
	"github.com/kilnhost/kiln/sdk/go/queue"
)

const (
	queueName = "thumbnails"
	maxUpload = 16 << 20
)

// photo is the payload of a job.
type photo struct {
	ID string `json:"id"`
}

// size is the result of a job.
type size struct {
	Width  int `json:"width"`
	Height int `json:"height"`
}

func init() {
	mux := http.NewServeMux()
	mux.HandleFunc("GET /{$}", usage)
	mux.HandleFunc("POST /photos", upload)
	mux.HandleFunc("GET /photos/{id}", download)
	kiln.HandleHTTP(mux)
	kiln.HandleJSON(queueName, makeThumbnail)
}

func main() {}

func usage(w http.ResponseWriter, r *http.Request) {
	fmt.Fprintf(w, `Send a PNG or a JPEG of up to %d MiB:

    curl --data-binary @sample.png %s/photos

The answer has a url. Fetch it for a thumbnail of at most %d by %[3]d pixels.
`, maxUpload>>20, baseURL(r), thumbnailSide)
}

func upload(w http.ResponseWriter, r *http.Request) {
	p := photo{ID: rand.Text()}
	original, err := blob.Upload(r.Context(), "originals/"+p.ID, http.MaxBytesReader(w, r.Body, maxUpload))
	if _, tooLarge := errors.AsType[*http.MaxBytesError](err); tooLarge {
		answerError(w, http.StatusRequestEntityTooLarge, fmt.Sprintf("the photo is over %d MiB", maxUpload>>20))
		return
	}
	if err == nil && original.Size == 0 {
		_ = blob.Delete(r.Context(), original.Key) // The answer is the same either way.
		answerError(w, http.StatusBadRequest, "the body is empty; send a PNG or a JPEG")
		return
	}
	if err == nil {
		_, err = queue.EnqueueJSON(r.Context(), queue.Job{Queue: queueName, ID: p.ID}, p)
	}
	if err != nil {
		fail(w, err)
		return
	}
	url := baseURL(r) + "/photos/" + p.ID
	w.Header().Set("Location", url)
	answer(w, http.StatusAccepted, map[string]string{"id": p.ID, "url": url})
}

// makeThumbnail may run more than once for a photo, so each of its steps can be repeated.
func makeThumbnail(ctx context.Context, _ *kiln.Job, p photo) (size, error) {
	original, found, err := blob.Get(ctx, "originals/"+p.ID)
	if err != nil {
		return size{}, err
	}
	if !found {
		return size{}, kiln.Permanent(errors.New("the photo has been deleted"))
	}
	thumbnail, bounds, err := shrink(original.Body)
	if err != nil {
		return size{}, kiln.Permanent(err)
	}
	slog.Info("made a thumbnail", "id", p.ID, "from", original.Size, "to", len(thumbnail))
	_, err = blob.Put(ctx, "thumbnails/"+p.ID, thumbnail, blob.ContentType(http.DetectContentType(thumbnail)))
	return bounds, err
}

func download(w http.ResponseWriter, r *http.Request) {
	id := r.PathValue("id")
	thumbnail, err := blob.Open(r.Context(), "thumbnails/"+id)
	if err == nil {
		w.Header().Set("Content-Type", thumbnail.Info.ContentType)
		w.Header().Set("ETag", `"`+thumbnail.Info.ETag+`"`)
		http.ServeContent(w, r, "", thumbnail.Info.ModifiedAt, thumbnail)
		return
	}
	var job queue.JobStatus
	if errors.Is(err, kiln.ErrNotFound) {
		job, err = queue.Status(r.Context(), queueName, id)
	}
	switch {
	case errors.Is(err, kiln.ErrNotFound), errors.Is(err, kiln.ErrInvalid), errors.Is(err, kiln.ErrLimit), job.State == queue.Cancelled:
		answerError(w, http.StatusNotFound, "there is no such photo")
	case err != nil:
		fail(w, err)
	case job.State == queue.Dead:
		answerError(w, http.StatusUnprocessableEntity, job.Error)
	default:
		w.Header().Set("Retry-After", "1")
		answer(w, http.StatusAccepted, map[string]string{"id": id, "state": "pending"})
	}
}

// baseURL is where the client reached this plugin.
func baseURL(r *http.Request) string {
	scheme := "http"
	if r.TLS != nil {
		scheme = "https"
	}
	return scheme + "://" + r.Host + r.Header.Get("X-Forwarded-Prefix")
}

func fail(w http.ResponseWriter, err error) {
	slog.Error("the request failed", "error", err)
	answerError(w, http.StatusServiceUnavailable, err.Error())
}

func answerError(w http.ResponseWriter, status int, message string) {
	answer(w, status, map[string]string{"error": message})
}

func answer(w http.ResponseWriter, status int, body map[string]string) {
	w.Header().Set("Content-Type", "application/json")
	w.WriteHeader(status)
	_ = json.NewEncoder(w).Encode(body)
}
