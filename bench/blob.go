package main

import (
	"bytes"
	"crypto/sha256"
	"errors"
	"flag"
	"fmt"
	"io"
	"math/rand/v2"
	"os"
	"path/filepath"
	"time"

	"github.com/kilnhost/kiln/internal/testenv"
)

const mebibyte = 1 << 20

var blobMiB = flag.Int64("blob-mib", 1024, "the size of the blob in the row blob-memory")

func blobMemoryRow() row {
	return row{name: "blob-memory", work: "a blob in and out through the CLI, on PostgreSQL with each byte store", gauge: blobMemory}
}

func blobMemory(f *fixture) (amounts []amount, err error) {
	size := *blobMiB
	if f.quick {
		size = 6 // Enough for two parts in S3.
	}
	postgres, err := startPostgres(f)
	if err != nil {
		return nil, err
	}
	minio, err := startServer(f, "minio", testenv.StartMinIO)
	if err != nil {
		return nil, err
	}
	bucket, err := minio.NewBucket()
	if err != nil {
		return nil, err
	}
	file := filepath.Join(f.dir, "blob")
	digest, err := writeNoise(file, size*mebibyte)
	if err != nil {
		return nil, err
	}
	for _, place := range [][2]string{{"PostgreSQL", ""}, {"a folder", "file:" + filepath.Join(f.dir, "blobs")}, {"S3", minio.URL(bucket)}} {
		h, err := startHost(f, "--store", postgres.URL(), "--blobs", place[1])
		if err != nil {
			return nil, err
		}
		growth, in, out, err := roundTrip(h, file, digest)
		if err = errors.Join(err, h.stop()); err != nil {
			return nil, fmt.Errorf("in %s: %w", place[0], err)
		}
		of := fmt.Sprintf("%d MiB in %s: ", size, place[0])
		amounts = append(amounts,
			amount{Of: of + "the host's growth", Value: float64(growth) / mebibyte, Unit: "MiB", Below: 100},
			amount{Of: of + "put", Value: float64(size) / in.Seconds(), Unit: "MiB/s"},
			amount{Of: of + "get", Value: float64(size) / out.Seconds(), Unit: "MiB/s"})
	}
	return amounts, nil
}

// roundTrip returns how far the host's peak of resident memory rose above what it had at rest.
func roundTrip(h *host, file string, digest []byte) (growth int64, in, out time.Duration, err error) {
	atRest, err := h.memory("VmRSS")
	if err != nil {
		return 0, 0, 0, err
	}
	began, got := time.Now(), sha256.New()
	if err := h.run(io.Discard, "blob", "put", "big", file); err != nil {
		return 0, 0, 0, err
	}
	in = time.Since(began)
	if err := h.run(got, "blob", "get", "big"); err != nil {
		return 0, 0, 0, err
	}
	if out = time.Since(began) - in; !bytes.Equal(got.Sum(nil), digest) {
		return 0, 0, 0, errors.New("the blob came back changed")
	}
	peak, err := h.memory("VmHWM")
	return peak - atRest, in, out, err
}

func writeNoise(path string, size int64) (digest []byte, err error) {
	file, err := os.Create(path)
	if err != nil {
		return nil, err
	}
	hash := sha256.New()
	_, err = io.CopyN(io.MultiWriter(file, hash), rand.NewChaCha8([32]byte{}), size)
	return hash.Sum(nil), errors.Join(err, file.Close())
}
