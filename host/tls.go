package host

import (
	"crypto/tls"
	"fmt"
	"log/slog"
	"os"
	"sync"
	"time"
)

// certificatePoll is how often, at most, handshakes look at a certificate's files.
const certificatePoll = time.Second

// KeyPair names the PEM files of a certificate chain and its key. They are read again when they change.
type KeyPair struct{ CertFile, KeyFile string }

// certificate is a key pair as it was last read whole.
type certificate struct {
	files  KeyPair
	logger *slog.Logger

	mu      sync.Mutex
	loaded  *tls.Certificate
	stamp   string
	checked time.Time
}

// tlsConfig serves the first certificate that suits a client, or else the first of all. It is nil for none.
func tlsConfig(pairs []KeyPair, logger *slog.Logger) (*tls.Config, error) {
	if len(pairs) == 0 {
		return nil, nil
	}
	certificates := make([]*certificate, len(pairs))
	for i, files := range pairs {
		certificates[i] = &certificate{files: files, logger: logger}
		if err := certificates[i].reload(); err != nil {
			return nil, err
		}
	}
	return &tls.Config{GetCertificate: func(hello *tls.ClientHelloInfo) (*tls.Certificate, error) {
		for _, c := range certificates {
			if current := c.current(); hello.SupportsCertificate(current) == nil {
				return current, nil
			}
		}
		return certificates[0].current(), nil
	}}, nil
}

func (c *certificate) current() *tls.Certificate {
	c.mu.Lock()
	defer c.mu.Unlock()
	if time.Since(c.checked) >= certificatePoll {
		if err := c.reload(); err != nil {
			c.logger.Warn("a certificate's files have changed and cannot be used; serving the one from before", "error", err)
		}
	}
	return c.loaded
}

// reload reads the files if they have changed since it last tried.
func (c *certificate) reload() error {
	stamp := stampOf(c.files.CertFile) + stampOf(c.files.KeyFile)
	if c.checked = time.Now(); stamp == c.stamp {
		return nil
	}
	c.stamp = stamp
	pair, err := tls.LoadX509KeyPair(c.files.CertFile, c.files.KeyFile)
	if err != nil {
		return fmt.Errorf("read the certificate %s with the key %s: %w", c.files.CertFile, c.files.KeyFile, err)
	}
	c.loaded = &pair
	return nil
}

func stampOf(path string) string {
	info, err := os.Stat(path)
	if err != nil {
		return err.Error()
	}
	return fmt.Sprintln(info.ModTime().UnixNano(), info.Size(), info.Mode())
}
