package doctor

import (
	"context"
	"crypto/rand"
	"errors"
	"io"
	"log/slog"
	"os"
	"strings"

	"github.com/kilnhost/kiln/internal/driver"
	"github.com/kilnhost/kiln/internal/driver/chunks"
	"github.com/kilnhost/kiln/internal/fs"
	"github.com/kilnhost/kiln/internal/kafka"
	"github.com/kilnhost/kiln/internal/redis"
	"github.com/kilnhost/kiln/internal/s3"
	"github.com/kilnhost/kiln/primitives/fault"
)

// probeOwner stands where a tenant's name would, and is none.
const probeOwner = "_doctor"

// place returns the bytes of the blobs that are kept in a place. It never makes a folder.
func (v *visit) place(ctx context.Context, place string) (bytes driver.Bytes, err error) {
	scheme, path, _ := strings.Cut(v.Config.Blobs.URL, ":")
	switch {
	case v.places[place] != nil:
		return v.places[place], nil
	case place == driver.PlaceStore:
		return chunks.Bytes{Store: v.store}, nil
	case place != scheme:
		return nil, fault.New(fault.NotConfigured, "it was written with --blobs %s:…, which is not in use now", place)
	case place == driver.PlaceBucket:
		var bucket *s3.Bucket
		if bucket, err = s3.Open(ctx, v.Config.Blobs.URL); err == nil {
			bytes, err = bucket, bucket.Check(ctx)
		}
	case place == driver.PlaceFolder:
		if _, err := os.ReadDir(path); err != nil {
			return nil, fault.Wrap(fault.NotConfigured, err, "the folder for blobs cannot be read")
		}
		bytes, err = fs.Open(path, nil)
	default:
		err = fault.New(fault.Invalid, "blobs must go to file:PATH or s3://BUCKET")
	}
	if err == nil {
		v.places = map[string]driver.Bytes{place: bytes}
	}
	return bytes, err
}

func (v *visit) examineBlobs(ctx context.Context) {
	if v.Config.Blobs.URL == "" {
		v.Pass("blobs", "Blobs are kept in the store.")
		return
	}
	ctx, cancel := context.WithTimeout(ctx, checkTimeout)
	defer cancel()
	place, _, _ := strings.Cut(v.Config.Blobs.URL, ":")
	bytes, err := v.place(ctx, place)
	done := "can be listed; only a host tries a write"
	if err == nil && v.Host != nil {
		done, err = "took a write, a read and a delete", probe(ctx, bytes, place)
	}
	switch {
	case err == nil:
		v.Pass("blobs", "The blob store %s.", done)
	case place == driver.PlaceBucket:
		v.Fail("blobs", "Check the bucket and endpoint in --blobs, and that the AWS credentials may list, get, put and delete there.", "The bucket cannot be used: %s", explain(err))
	default:
		v.Fail("blobs", "Check the path in --blobs, that its disk is mounted, and that this user may write there.", "The folder cannot be used: %s", explain(err))
	}
}

// probe writes a content, reads it back and deletes it.
func probe(ctx context.Context, bytes driver.Bytes, place string) (err error) {
	body := rand.Text()
	content := driver.Content{Tenant: probeOwner, Place: place, ID: "00" + strings.ToLower(body)}
	w, err := bytes.Create(ctx, content)
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, bytes.Delete(ctx, content)) }()
	if _, err = io.WriteString(w, body); err == nil {
		err = w.Finish()
	}
	if w.Release(); err != nil {
		return err
	}
	read, err := readContent(ctx, bytes, content, int64(len(body)))
	if err == nil && string(read) != body {
		return errors.New("it returned other bytes than were written")
	}
	return err
}

func readContent(ctx context.Context, bytes driver.Bytes, content driver.Content, length int64) ([]byte, error) {
	r, err := bytes.Open(ctx, content, 0, length)
	if err != nil {
		return nil, err
	}
	defer r.Close()
	return io.ReadAll(r)
}

type remote interface {
	Ping(context.Context) error
	io.Closer
}

func (v *visit) examineRemotes(ctx context.Context) {
	ping := func(check, name string, client remote, err error) {
		if err != nil { // Its cause can quote a password.
			v.Fail(check, "Correct --"+check+".", "%s", fault.From(err).Message)
			return
		}
		defer client.Close()
		ctx, cancel := context.WithTimeout(ctx, checkTimeout)
		defer cancel()
		if err := client.Ping(ctx); err != nil {
			v.Fail(check, "Check that "+name+" is running, and the address and credentials in --"+check+".", "%s cannot be used: %v", name, err)
		} else {
			v.Pass(check, "%s answers.", name)
		}
	}
	streams := v.Config.Streams
	if streams.Redis != "" {
		client, err := redis.Open(streams.Redis, slog.New(slog.DiscardHandler))
		ping(driver.InRedis, "Redis", client, err)
	}
	if len(streams.Kafka.Brokers) > 0 {
		client, err := kafka.Open(kafka.Config(streams.Kafka), 0)
		ping(driver.InKafka, "Kafka", client, err)
	}
}
