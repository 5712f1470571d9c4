package client

import (
	"bytes"
	"context"
	"fmt"
	"mime/multipart"
	"net/http"
	"net/url"

	"github.com/kilnhost/kiln/plugins"
)

// Deploy uploads a version and returns once it serves on the host that answered.
func (t *Tenant) Deploy(ctx context.Context, upload *plugins.Upload) (plugins.Version, error) {
	return t.upload(ctx, upload, true)
}

// Upload stores a version without switching to it.
func (t *Tenant) Upload(ctx context.Context, upload *plugins.Upload) (plugins.Version, error) {
	return t.upload(ctx, upload, false)
}

func (t *Tenant) upload(ctx context.Context, upload *plugins.Upload, activate bool) (version plugins.Version, err error) {
	var body bytes.Buffer
	form := multipart.NewWriter(&body)
	if err := upload.WriteForm(form); err != nil {
		return version, err
	}
	path := fmt.Sprintf("%s/plugins?activate=%t", t.path, activate)
	err = t.client.call(ctx, http.MethodPost, path, form.FormDataContentType(), &body, &version)
	return version, err
}

func (t *Tenant) pluginPath(plugin string) string {
	return t.path + "/plugins/" + url.PathEscape(plugin)
}

// Plugins returns a page of the tenant's plugins.
func (t *Tenant) Plugins(ctx context.Context, cursor string) (plugins.Page, error) {
	return exchange[plugins.Page](ctx, t.client, http.MethodGet, t.path+"/plugins?cursor="+url.QueryEscape(cursor), nil)
}

// Versions returns a page of a plugin's versions, newest first.
func (t *Tenant) Versions(ctx context.Context, plugin, cursor string) (plugins.VersionPage, error) {
	return exchange[plugins.VersionPage](ctx, t.client, http.MethodGet, t.pluginPath(plugin)+"/versions?cursor="+url.QueryEscape(cursor), nil)
}

// Activate switches a plugin to a stored version, newer or older.
func (t *Tenant) Activate(ctx context.Context, plugin string, number int) (plugins.Version, error) {
	return exchange[plugins.Version](ctx, t.client, http.MethodPost, fmt.Sprintf("%s/versions/%d/activate", t.pluginPath(plugin), number), nil)
}

// Canary gives a stored version a percentage of a plugin's calls, until the next switch.
func (t *Tenant) Canary(ctx context.Context, plugin string, number, percent int) (plugins.Version, error) {
	path := fmt.Sprintf("%s/versions/%d/canary", t.pluginPath(plugin), number)
	return exchange[plugins.Version](ctx, t.client, http.MethodPost, path, plugins.CanaryRequest{Percent: percent})
}

// Rollback ends a plugin's canary or, without one, switches to the version that served before.
func (t *Tenant) Rollback(ctx context.Context, plugin string) (plugins.Version, error) {
	return exchange[plugins.Version](ctx, t.client, http.MethodPost, t.pluginPath(plugin)+"/rollback", nil)
}

// Call runs a version, active or not, as a test.
func (t *Tenant) Call(ctx context.Context, plugin string, number int, request plugins.TrialRequest) (plugins.TrialResult, error) {
	return exchange[plugins.TrialResult](ctx, t.client, http.MethodPost, fmt.Sprintf("%s/versions/%d/call", t.pluginPath(plugin), number), request)
}

// DeletePlugin removes a plugin and its versions. The tenant's data and queued jobs stay.
func (t *Tenant) DeletePlugin(ctx context.Context, plugin string) error {
	_, err := exchange[struct{}](ctx, t.client, http.MethodDelete, t.pluginPath(plugin), nil)
	return err
}

// Logs returns entries of the tenant's guests' logs.
func (t *Tenant) Logs(ctx context.Context, query plugins.LogQuery) (plugins.LogPage, error) {
	return post[plugins.LogPage](ctx, t, "logs/read", query)
}
