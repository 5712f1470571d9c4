package testenv

import (
	"context"
	"crypto/rand"
	"errors"
	"net"
	"os"
	"strings"
	"sync"
	"testing"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/s3"
)

// awsCredentials puts static credentials in this process's environment, where the AWS SDK looks first,
// and keeps it from the user's files and from the instance metadata service.
var awsCredentials = sync.OnceValues(func() (aws.Credentials, error) {
	credentials := aws.Credentials{AccessKeyID: "kiln", SecretAccessKey: rand.Text()}
	var err error
	for _, variable := range os.Environ() {
		if name, _, _ := strings.Cut(variable, "="); strings.HasPrefix(name, "AWS_") {
			err = errors.Join(err, os.Unsetenv(name))
		}
	}
	for name, value := range map[string]string{
		"AWS_ACCESS_KEY_ID": credentials.AccessKeyID, "AWS_SECRET_ACCESS_KEY": credentials.SecretAccessKey,
		"AWS_EC2_METADATA_DISABLED": "true", "AWS_CONFIG_FILE": os.DevNull, "AWS_SHARED_CREDENTIALS_FILE": os.DevNull,
	} {
		err = errors.Join(err, os.Setenv(name, value))
	}
	return credentials, err
})

// sharedMinIO ends with the test binary.
var sharedMinIO struct {
	once   sync.Once
	server *MinIO
	err    error
}

// S3 returns a MinIO server that the test binary shares.
func S3(t testing.TB) *MinIO {
	t.Helper()
	Need(t, "sh")
	program := Need(t, "minio")
	sharedMinIO.once.Do(func() { sharedMinIO.server, sharedMinIO.err = StartMinIO(program) })
	if sharedMinIO.err != nil {
		t.Fatal(sharedMinIO.err)
	}
	return sharedMinIO.server
}

// MinIO is an S3 server on the loopback interface. Its credentials are in the environment.
type MinIO struct {
	// Endpoint is the server's URL.
	Endpoint string
	Client   *s3.Client

	workspace *workspace
	process   *process
}

// StartMinIO starts a server, which runs until it is closed or this process ends.
func StartMinIO(program string) (m *MinIO, err error) {
	credentials, err := awsCredentials()
	if err != nil {
		return nil, err
	}
	m = &MinIO{}
	if m.workspace, err = newWorkspace(); err != nil {
		return nil, err
	}
	for range 3 { // Another process can take the port before the server binds it.
		var address *net.TCPAddr
		if address, err = freeAddress(); err != nil {
			break
		}
		m.Endpoint = "http://" + address.String()
		m.Client = s3.New(s3.Options{
			BaseEndpoint: &m.Endpoint, Region: "us-east-1", UsePathStyle: true, Retryer: aws.NopRetryer{},
			Credentials: aws.CredentialsProviderFunc(func(context.Context) (aws.Credentials, error) { return credentials, nil }),
		})
		m.process, err = m.workspace.serve("TERM", func() error {
			_, err := m.NewBucket()
			return err
		}, "env", "MINIO_ROOT_USER="+credentials.AccessKeyID, "MINIO_ROOT_PASSWORD="+credentials.SecretAccessKey, "HOME="+m.workspace.dir,
			"MINIO_UPDATE=off", "MINIO_BROWSER=off", "MINIO_CALLHOME_ENABLE=off",
			program, "server", "--address", address.String(), "--certs-dir", "certs", "data")
		if err == nil {
			return m, nil
		}
	}
	m.workspace.remover.stop()
	return nil, err
}

// NewBucket makes an empty bucket and returns its name.
func (m *MinIO) NewBucket() (string, error) {
	name := "test-" + strings.ToLower(rand.Text())
	_, err := m.Client.CreateBucket(context.Background(), &s3.CreateBucketInput{Bucket: &name})
	return name, err
}

// URL is a bucket as --blobs takes it.
func (m *MinIO) URL(bucket string) string { return "s3://" + bucket + "?endpoint=" + m.Endpoint }

// Close stops the server and removes its data.
func (m *MinIO) Close() error {
	m.process.stop()
	m.workspace.remover.stop()
	return nil
}

// Bucket returns the URL of an empty bucket, on the server that the test binary shares.
func Bucket(t testing.TB) string {
	t.Helper()
	server := S3(t)
	name, err := server.NewBucket()
	if err != nil {
		t.Fatal(err)
	}
	return server.URL(name)
}
