// Package s3 keeps the bytes of blobs in an S3 bucket, as PREFIX/TENANT/ID.
//
// It uses only what S3-compatible servers agree on: no conditional requests, and none of the checksum
// headers and trailers that the AWS SDK adds by default.
package s3

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"path"
	"strconv"
	"strings"
	"time"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/aws/retry"
	awshttp "github.com/aws/aws-sdk-go-v2/aws/transport/http"
	"github.com/aws/aws-sdk-go-v2/config"
	"github.com/aws/aws-sdk-go-v2/service/s3"

	"github.com/kilnhost/kiln/internal/driver"
	"github.com/kilnhost/kiln/primitives/fault"
)

// The bounds of one request.
const (
	maxAttempts   = 3
	maxBackoff    = time.Second
	answerTimeout = 2 * time.Minute
)

// Bucket implements [driver.Provider].
type Bucket struct {
	client *s3.Client
	name   *string
	prefix string
}

// Open reads s3://BUCKET/PREFIX?endpoint=URL&region=NAME&path_style=BOOL, of which only the bucket is
// required, and finds credentials where the AWS SDK usually does. It sends nothing to the bucket.
func Open(ctx context.Context, location string) (*Bucket, error) {
	parsed, err := url.Parse(location)
	if err != nil || parsed.Host == "" || parsed.User != nil || parsed.Port() != "" {
		return nil, fault.New(fault.Invalid, "a bucket is s3://BUCKET/PREFIX?endpoint=URL; credentials go in AWS_ACCESS_KEY_ID and AWS_SECRET_ACCESS_KEY, or wherever the AWS SDK finds them")
	}
	settings, err := readSettings(parsed.RawQuery)
	if err != nil {
		return nil, err
	}
	shared, err := config.LoadDefaultConfig(ctx, config.WithRegion(settings.region), config.WithHTTPClient(
		awshttp.NewBuildableClient().WithTransportOptions(func(t *http.Transport) { t.ResponseHeaderTimeout = answerTimeout })))
	if err == nil {
		_, err = shared.Credentials.Retrieve(ctx)
	}
	if err != nil {
		return nil, fault.Wrap(fault.NotConfigured, err, "there are no usable credentials for S3; set AWS_ACCESS_KEY_ID and AWS_SECRET_ACCESS_KEY: %v", err)
	}
	client := s3.NewFromConfig(shared, func(o *s3.Options) {
		o.Region = cmp.Or(o.Region, "us-east-1")
		o.BaseEndpoint = cmp.Or(optional(settings.endpoint), o.BaseEndpoint)
		o.UsePathStyle = *cmp.Or(settings.pathStyle, new(o.BaseEndpoint != nil))
		o.RequestChecksumCalculation = aws.RequestChecksumCalculationWhenRequired
		o.ResponseChecksumValidation = aws.ResponseChecksumValidationWhenRequired
		o.Retryer = retry.NewStandard(func(r *retry.StandardOptions) { r.MaxAttempts, r.MaxBackoff = maxAttempts, maxBackoff })
	})
	return &Bucket{client: client, name: &parsed.Host, prefix: strings.Trim(parsed.Path, "/")}, nil
}

type settings struct {
	endpoint, region string
	pathStyle        *bool
}

func readSettings(query string) (s settings, err error) {
	values, err := url.ParseQuery(query)
	if err != nil {
		return s, fault.New(fault.Invalid, "the bucket's settings are malformed: %v", err)
	}
	for name := range values {
		switch value := values.Get(name); name {
		case "endpoint":
			if s.endpoint = value; !strings.HasPrefix(value, "http://") && !strings.HasPrefix(value, "https://") {
				return s, fault.New(fault.Invalid, "the bucket's endpoint must start with http:// or https://")
			}
		case "region":
			s.region = value
		case "path_style":
			on, err := strconv.ParseBool(value)
			if s.pathStyle = &on; err != nil {
				return s, fault.New(fault.Invalid, "the bucket's path_style is %q; use true or false", value)
			}
		default:
			return s, fault.New(fault.Invalid, "a bucket has no setting %q; it has endpoint, region and path_style", name)
		}
	}
	return s, nil
}

func optional(text string) *string {
	if text == "" {
		return nil
	}
	return &text
}

func (b *Bucket) key(c driver.Content) *string { return new(path.Join(b.prefix, c.Tenant, c.ID)) }

// Check asks whether the bucket exists and may be used. Unlike HEAD, a list has an answer that says why not.
func (b *Bucket) Check(ctx context.Context) error {
	_, err := b.client.ListObjectsV2(ctx, &s3.ListObjectsV2Input{Bucket: b.name, Prefix: optional(b.prefix), MaxKeys: new(int32(1))})
	return classify(err)
}

// Open implements [driver.Bytes].
func (b *Bucket) Open(ctx context.Context, content driver.Content, offset, length int64) (io.ReadCloser, error) {
	object, err := b.client.GetObject(ctx, &s3.GetObjectInput{
		Bucket: b.name, Key: b.key(content), Range: new(fmt.Sprintf("bytes=%d-%d", offset, offset+length-1)),
	})
	if err != nil {
		return nil, classify(err)
	}
	if object.ContentLength != nil && *object.ContentLength != length { // It has changed, or the range was ignored.
		_ = object.Body.Close()
		return nil, driver.ErrContentGone
	}
	return reader{object.Body}, nil
}

type reader struct{ io.ReadCloser }

func (r reader) Read(p []byte) (int, error) {
	n, err := r.ReadCloser.Read(p)
	if err == io.EOF {
		return n, err
	}
	return n, classify(err)
}

// Delete implements [driver.Bytes].
func (b *Bucket) Delete(ctx context.Context, content driver.Content) error {
	key := b.key(content)
	if _, err := b.client.DeleteObject(ctx, &s3.DeleteObjectInput{Bucket: b.name, Key: key}); !gone(err) {
		return classify(err)
	}
	unfinished, err := b.client.ListMultipartUploads(ctx, &s3.ListMultipartUploadsInput{Bucket: b.name, Prefix: key})
	if err != nil {
		return classify(err)
	}
	for _, upload := range unfinished.Uploads {
		if _, err := b.client.AbortMultipartUpload(ctx, &s3.AbortMultipartUploadInput{Bucket: b.name, Key: key, UploadId: upload.UploadId}); !gone(err) {
			return classify(err)
		}
	}
	return nil
}
