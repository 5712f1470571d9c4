package primitives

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

// openPlace refuses a bucket that is wrong, and accepts one that is only away. It is here to keep
// the AWS SDK out of programs that import package blob only for its types.
func openPlace(ctx context.Context, url string, logger *slog.Logger) (place string, bytes driver.Bytes, err error) {
	switch scheme, path, _ := strings.Cut(url, ":"); {
	case url == "":
		return "", nil, nil
	case scheme == driver.PlaceFolder && path != "":
		bytes, err = fs.Open(path, logger)
		return driver.PlaceFolder, bytes, err
	case scheme == driver.PlaceBucket:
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
		return driver.PlaceBucket, bucket, nil
	}
	return "", nil, fault.New(fault.Invalid, "blobs must go to file:PATH or s3://BUCKET; without either they go to the store")
}
