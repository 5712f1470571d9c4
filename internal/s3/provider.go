package s3

import (
	"context"
	"net/url"
	"path"
	"time"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/s3"

	"github.com/kilnhost/kiln/internal/driver"
)

var _ driver.Provider = (*Bucket)(nil)

// PresignGet implements [driver.Provider].
func (b *Bucket) PresignGet(ctx context.Context, content driver.Content, ttl time.Duration, contentType, cacheControl, disposition string) (string, error) {
	request, err := s3.NewPresignClient(b.client).PresignGetObject(ctx, &s3.GetObjectInput{
		Bucket: b.name, Key: b.key(content),
		ResponseContentType: optional(contentType), ResponseCacheControl: optional(cacheControl), ResponseContentDisposition: optional(disposition),
	}, s3.WithPresignExpires(ttl))
	if err != nil {
		return "", classify(err)
	}
	return request.URL, nil
}

// PresignPut implements [driver.Provider].
func (b *Bucket) PresignPut(ctx context.Context, content driver.Content, ttl time.Duration) (string, error) {
	request, err := s3.NewPresignClient(b.client).PresignPutObject(ctx, &s3.PutObjectInput{Bucket: b.name, Key: b.key(content)}, s3.WithPresignExpires(ttl))
	if err != nil {
		return "", classify(err)
	}
	return request.URL, nil
}

// Size implements [driver.Provider].
func (b *Bucket) Size(ctx context.Context, content driver.Content) (int64, error) {
	object, err := b.client.HeadObject(ctx, &s3.HeadObjectInput{Bucket: b.name, Key: b.key(content)})
	if err != nil {
		return 0, classify(err)
	}
	return aws.ToInt64(object.ContentLength), nil
}

// Copy implements [driver.Provider].
func (b *Bucket) Copy(ctx context.Context, from, to driver.Content) error {
	source := url.URL{Path: *b.name + "/" + *b.key(from)}
	_, err := b.client.CopyObject(ctx, &s3.CopyObjectInput{Bucket: b.name, Key: b.key(to), CopySource: new(source.EscapedPath())})
	return classify(err)
}

// List implements [driver.Provider].
func (b *Bucket) List(ctx context.Context, tenant, prefix string) ([]driver.ListedContent, error) {
	var listed []driver.ListedContent
	request := &s3.ListObjectsV2Input{Bucket: b.name, Prefix: b.key(driver.Content{Tenant: tenant, ID: prefix})}
	pages := s3.NewListObjectsV2Paginator(b.client, request)
	for pages.HasMorePages() {
		page, err := pages.NextPage(ctx)
		if err != nil {
			return nil, classify(err)
		}
		for _, object := range page.Contents {
			listed = append(listed, driver.ListedContent{
				Content:    driver.Content{Tenant: tenant, Place: driver.PlaceBucket, ID: path.Base(aws.ToString(object.Key))},
				Size:       aws.ToInt64(object.Size),
				ModifiedAt: aws.ToTime(object.LastModified),
			})
		}
	}
	return listed, nil
}
