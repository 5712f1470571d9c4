package client

import (
	"archive/tar"
	"context"
	"encoding/json"
	"io"
	"net/http"
	"net/url"
	"strconv"
	"strings"

	"github.com/kilnhost/kiln/internal/archive"
	"github.com/kilnhost/kiln/internal/backup"
	"github.com/kilnhost/kiln/primitives/fault"
	"github.com/kilnhost/kiln/tenants"
)

func partsQuery(without []tenants.Part) url.Values {
	names := make([]string, len(without))
	for i, part := range without {
		names[i] = string(part)
	}
	return url.Values{"without": {strings.Join(names, ",")}}
}

// ExportTenant streams an archive of all that a tenant has. It returns nil only if the archive is whole.
func (c *Client) ExportTenant(ctx context.Context, name string, to io.Writer, options tenants.ExportOptions) (tenants.ArchiveReport, error) {
	response, err := c.send(ctx, http.MethodPost, c.Tenant(name).path+"/export?"+partsQuery(options.Without).Encode(), http.Header{}, nil)
	if err != nil {
		return tenants.ArchiveReport{}, err
	}
	defer response.Body.Close()
	return archive.Verify(io.TeeReader(response.Body, to))
}

// ImportTenant makes a tenant of an archive. After a failure nothing of it is left.
func (c *Client) ImportTenant(ctx context.Context, from io.Reader, options tenants.ImportOptions) (report tenants.ArchiveReport, err error) {
	query := partsQuery(options.Without)
	query.Set("name", options.Name)
	query.Set("suspended", strconv.FormatBool(options.Suspended))
	response, err := c.send(ctx, http.MethodPost, "/v1/import?"+query.Encode(), http.Header{
		"Content-Type":      {"application/octet-stream"},
		"Kiln-Database-Url": {strings.TrimSpace(options.DatabaseURL)},
		"Kiln-Secret-Keys":  {strings.Join(strings.Fields(options.SecretKeys), ",")},
	}, io.NopCloser(from))
	if err != nil {
		return report, err
	}
	defer response.Body.Close()
	if err := json.NewDecoder(response.Body).Decode(&report); err != nil {
		return report, fault.Wrap(fault.Uncertain, err, "the answer from %s broke off or is not Kiln's: %v", c.url, err)
	}
	return report, nil
}

// Backup streams a backup of a SQLite store and its tenants' databases, while the host serves. It returns nil
// only if the backup is whole.
func (c *Client) Backup(ctx context.Context, to io.Writer) error {
	response, err := c.send(ctx, http.MethodPost, "/v1/backup", http.Header{}, nil)
	if err != nil {
		return err
	}
	defer response.Body.Close()
	body := io.TeeReader(response.Body, to)
	if err = backup.Read(body, func(*tar.Header, io.Reader) error { return nil }); err == nil {
		_, err = io.Copy(io.Discard, body) // A tar file ends in padding.
	}
	if err != nil {
		return fault.Wrap(fault.Unavailable, err, "the backup did not finish; if the host ended it, its log says why: %v", err)
	}
	return nil
}
