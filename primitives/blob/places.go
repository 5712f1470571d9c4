package blob

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"strings"
	"time"

	"github.com/kilnhost/kiln/internal/driver"
	"github.com/kilnhost/kiln/internal/fs"
	"github.com/kilnhost/kiln/internal/s3"
	"github.com/kilnhost/kiln/primitives/fault"
)

// The places besides [driver.PlaceStore]. Rows in the store have these names.
const inFolder, inBucket = "file", "s3"

// openPlace refuses a bucket that is wrong, and accepts one that is only away.
func openPlace(ctx context.Context, url string, logger *slog.Logger) (place string, bytes driver.Bytes, err error) {
	switch scheme, path, _ := strings.Cut(url, ":"); {
	case scheme == inFolder && path != "":
		bytes, err = fs.Open(path)
		return inFolder, bytes, err
	case scheme == inBucket:
		bucket, err := s3.Open(ctx, url)
		if err != nil {
			return "", nil, err
		}
		ctx, cancel := context.WithTimeout(ctx, 10*time.Second)
		defer cancel()
		if err := bucket.Check(ctx); errors.Is(err, fault.Unavailable) {
			logger.WarnContext(ctx, "S3 does not answer; blobs are unavailable until it does", "error", fault.From(err).Cause)
		} else if err != nil {
			return "", nil, fmt.Errorf("open %s: %w", url, err)
		}
		return inBucket, bucket, nil
	}
	return "", nil, fault.New(fault.Invalid, "blobs must go to file:PATH or s3://BUCKET; without either they go to the store")
}

// bytesOf returns the place that has a content.
func (s *Service) bytesOf(content driver.Content) (driver.Bytes, error) {
	if bytes, ok := s.places[content.Place]; ok {
		return bytes, nil
	}
	return nil, fault.New(fault.NotConfigured, "the object was written with --blobs %s:…, and this host was started without that", content.Place)
}
