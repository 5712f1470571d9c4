package s3

import (
	"bytes"
	"context"

	"github.com/aws/aws-sdk-go-v2/service/s3"
	"github.com/aws/aws-sdk-go-v2/service/s3/types"

	"github.com/kilnhost/kiln/internal/driver"
)

// partSize is the least that S3 takes. Its 10,000 parts then hold 48 GiB.
const partSize = 5 << 20

// Create implements [driver.Bytes]. A content of one part is a plain PUT.
func (b *Bucket) Create(ctx context.Context, content driver.Content) (driver.ContentWriter, error) {
	w := &writer{ctx: ctx, bucket: b, key: b.key(content)}
	w.Parts = driver.Parts{Size: partSize, Send: w.sendPart}
	return w, nil
}

type writer struct {
	driver.Parts
	ctx         context.Context
	bucket      *Bucket
	key, upload *string
	sent        []types.CompletedPart
}

func (w *writer) sendPart(part []byte) error {
	b := w.bucket
	if w.upload == nil {
		begun, err := b.client.CreateMultipartUpload(w.ctx, &s3.CreateMultipartUploadInput{Bucket: b.name, Key: w.key})
		if err != nil {
			return classify(err)
		}
		w.upload = begun.UploadId
	}
	number := new(int32(len(w.sent) + 1))
	stored, err := b.client.UploadPart(w.ctx, &s3.UploadPartInput{Bucket: b.name, Key: w.key, UploadId: w.upload, PartNumber: number, Body: bytes.NewReader(part)})
	if err != nil {
		return classify(err)
	}
	w.sent = append(w.sent, types.CompletedPart{PartNumber: number, ETag: stored.ETag})
	return nil
}

func (w *writer) Finish() error {
	b := w.bucket
	if w.upload == nil {
		_, err := b.client.PutObject(w.ctx, &s3.PutObjectInput{Bucket: b.name, Key: w.key, Body: bytes.NewReader(w.Rest)})
		return classify(err)
	}
	if err := w.sendPart(w.Rest); err != nil {
		return err
	}
	_, err := b.client.CompleteMultipartUpload(w.ctx, &s3.CompleteMultipartUploadInput{
		Bucket: b.name, Key: w.key, UploadId: w.upload, MultipartUpload: &types.CompletedMultipartUpload{Parts: w.sent},
	})
	return classify(err)
}

func (w *writer) Release() { w.Rest = nil }
