//go:build linux

package chaos

import (
	"math/rand/v2"
	"net"
	"net/url"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/twmb/franz-go/pkg/kfake"

	. "github.com/kilnhost/kiln/internal/hosttest"
	"github.com/kilnhost/kiln/internal/testenv"
)

// cluster is hosts and their servers. On SQLite it has one host and no servers.
type cluster struct {
	t      *testing.T
	binary string
	flags  []string
	seats  []*seat

	postgres *testenv.PostgresServer
	valkey   *testenv.ValkeyServer
	// The hosts reach these servers through proxies.
	toPostgres, toMinIO *proxy
	toKafka             []*proxy
}

// seat is where one host after another runs. Its lock is held by the fault that has it.
type seat struct {
	sync.Mutex
	host atomic.Pointer[Process]
}

func onSQLite(t *testing.T, binary string) *cluster {
	c := &cluster{t: t, binary: binary, flags: []string{"--store", testenv.SQLite(t)}}
	return c.start(1)
}

func onPostgres(t *testing.T, flags ...string) *cluster {
	c := &cluster{t: t, binary: Binary(t), postgres: testenv.NewPostgres(t), valkey: testenv.Valkey(t, "--appendonly", "yes", "--appendfsync", "always")}
	store := Must(url.Parse(c.postgres.URL()))
	c.toPostgres = newProxy(t, store.Host)
	store.Host = c.toPostgres.Addr().String()

	minio := testenv.S3(t)
	c.toMinIO = newProxy(t, strings.TrimPrefix(minio.Endpoint, "http://"))
	kafka := kfake.MustCluster(kfake.NumBrokers(3), kfake.ListenFn(func(network, address string) (net.Listener, error) {
		listener := Must(net.Listen(network, address))
		c.toKafka = append(c.toKafka, newProxy(t, listener.Addr().String()))
		return behind{listener, c.toKafka[len(c.toKafka)-1]}, nil
	}))
	t.Cleanup(kafka.Close)

	c.flags = append(flags, "--store", store.String(), "--redis", c.valkey.URL(), "--kafka", strings.Join(kafka.ListenAddrs(), ","),
		"--blobs", "s3://"+Must(minio.NewBucket())+"?endpoint=http://"+c.toMinIO.Addr().String())
	return c.start(3)
}

func (c *cluster) start(hosts int) *cluster {
	for range hosts {
		s := &seat{}
		c.fill(s)
		c.seats = append(c.seats, s)
	}
	return c
}

// fill starts a host, again and again as a supervisor would, since it does not start during an outage.
func (c *cluster) fill(s *seat) {
	for began := time.Now(); ; time.Sleep(200 * time.Millisecond) {
		host, err := Launch(c.t, c.binary, append([]string{"--log-level=warn", "--keep-versions=100"}, c.flags...)...)
		if err == nil {
			s.host.Store(host)
			return
		} else if time.Since(began) > time.Minute {
			c.t.Errorf("no host starts: %v", err)
			return
		}
	}
}

// any returns a host, which may be frozen or dead.
func (c *cluster) any() *Process { return c.seats[rand.IntN(len(c.seats))].host.Load() }

// databaseFor returns the URL of a new database for a tenant's SQL, on the store's server.
func (c *cluster) databaseFor(tenant string) string {
	database := Must(url.Parse(c.postgres.NewTenantDatabase(tenant)))
	database.Host = c.toPostgres.Addr().String()
	return database.String()
}
