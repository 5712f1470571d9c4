package main

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"maps"
	"mime"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/kilnhost/kiln/host"
	"github.com/kilnhost/kiln/plugins"
	"github.com/kilnhost/kiln/primitives/blob"
)

// blobFlags adds to the flags of `kiln serve`. What it returns runs once they are parsed and the host's
// folder exists.
func (o *serveOptions) blobFlags(cmd *cobra.Command) func(*host.Config) error {
	cmd.Flags().StringVar(&o.config.Backend.Blobs.URL, "blobs", "", "where blobs' bytes go: file:PATH or s3://BUCKET[/PREFIX][?endpoint=URL] (default the store)")
	return func(*host.Config) error { return nil }
}

func (c *cli) blobCommands() []*cobra.Command {
	return []*cobra.Command{noun("blob", "Read and write objects",
		c.blobPut(), c.blobGet(), c.blobList(), c.blobCopy(), c.blobPresignDownload(), c.blobPresignUpload(),
		c.verb("head KEY", "Describe an object; exit with 1 if there is none", func(in *invocation) error {
			result, err := in.tenant.Blob().Head(in.ctx, in.args[0])
			if err != nil {
				return err
			}
			if !result.Found {
				return in.fail(result, "there is no object %q", in.args[0])
			}
			i := result.Info
			lines := []any{"key", i.Key, "size", i.Size, "etag", i.ETag, "modified", i.ModifiedAt, "sha256", i.SHA256,
				"content type", i.ContentType, "cache control", i.CacheControl, "disposition", i.ContentDisposition}
			for _, name := range slices.Sorted(maps.Keys(i.Metadata)) {
				lines = append(lines, "metadata", name+"="+i.Metadata[name])
			}
			return in.describe(result, lines...)
		}),
		c.verb("delete KEY", "Remove an object, if there is one", func(in *invocation) error {
			return in.confirm(in.tenant.Blob().Delete(in.ctx, in.args[0]), "The object is gone.")
		}),
		c.verb("complete-upload UPLOAD", "Make a native upload visible", func(in *invocation) error {
			return in.stored(in.tenant.Blob().CompleteUpload(in.ctx, blob.CompleteRequest{Upload: in.args[0]}))
		}),
	)}
}

func (in *invocation) stored(info blob.Info, err error) error {
	if err != nil {
		return err
	}
	return in.say(info, "Stored %d bytes, with ETag %s.", info.Size, info.ETag)
}

// blobMetadata is a flag of NAME=VALUE, whose value may hold any character.
type blobMetadata struct{ pairs *map[string]string }

func (m blobMetadata) String() string { return "" }
func (m blobMetadata) Type() string   { return "NAME=VALUE" }

func (m blobMetadata) Set(pair string) error {
	name, value, ok := strings.Cut(pair, "=")
	if !ok {
		return errors.New("write NAME=VALUE")
	}
	if *m.pairs == nil {
		*m.pairs = map[string]string{}
	}
	(*m.pairs)[name] = value
	return nil
}

func blobWriteFlags(cmd *cobra.Command, attributes *blob.Attributes, conditions *blob.Conditions) {
	flags := cmd.Flags()
	flags.StringVar(&attributes.ContentType, "content-type", "", "the object's media type")
	flags.StringVar(&attributes.CacheControl, "cache-control", "", "the Cache-Control header of its downloads")
	flags.StringVar(&attributes.ContentDisposition, "content-disposition", "", "the Content-Disposition header of its downloads")
	flags.Var(blobMetadata{&attributes.Metadata}, "metadata", "text to store beside it; may be repeated")
	flags.BoolVar(&conditions.IfAbsent, "if-absent", false, "store only if the object does not exist")
	flags.StringVar(&conditions.IfMatch, "if-match", "", "store only if the object has this ETag")
	cmd.PreRunE = func(*cobra.Command, []string) error {
		if flags.Changed("if-match") && conditions.IfMatch == "" {
			return errors.New("--if-match is empty; give an ETag, or --if-absent")
		}
		return nil
	}
}

func (c *cli) blobPut() *cobra.Command {
	var request blob.WriteRequest
	cmd := c.verb("put KEY FILE", `Store a file, or standard input for "-"`, func(in *invocation) error {
		source, err := open(in.args[1])
		if err != nil {
			return err
		}
		defer source.Close()
		size := int64(-1)
		if info, err := os.Stat(in.args[1]); err == nil && in.args[1] != "-" && info.Mode().IsRegular() && info.Size() > 0 {
			size = info.Size()
		}
		request.Key, request.ContentType = in.args[0], cmp.Or(request.ContentType, mime.TypeByExtension(filepath.Ext(in.args[1])))
		return in.stored(in.tenant.Blob().Upload(in.ctx, request, source, size))
	})
	blobWriteFlags(cmd, &request.Attributes, &request.Conditions)
	cmd.Flags().Lookup("content-type").Usage += " (default by the file's extension)"
	cmd.Flags().StringVar(&request.SHA256, "sha256", "", "refuse a body with another digest")
	return cmd
}

func (c *cli) blobGet() *cobra.Command {
	var request blob.ReadRequest
	cmd := c.verb("get KEY [FILE]", "Print an object, or save it to a file; exit with 1 if there is none", func(in *invocation) error {
		request.Key = in.args[0]
		file := cmp.Or(in.arg(1), "-")
		if terminal, err := os.Stdout.Stat(); file == "-" && (in.json || err == nil && terminal.Mode()&os.ModeCharDevice != 0 && !isNull(terminal)) {
			result, err := in.tenant.Blob().Get(in.ctx, request)
			switch {
			case err != nil:
				return err
			case !result.Found:
				return in.fail(result, "there is no object %q", request.Key)
			}
			return in.emit(result, result.Body)
		}
		object, err := in.tenant.Blob().Open(in.ctx, request)
		if err != nil {
			return err
		}
		defer object.Close()
		if file == "-" {
			_, err := io.Copy(os.Stdout, object)
			return err
		}
		size, err := save(file, object)
		if err != nil {
			return fmt.Errorf("save %s: %w", file, err)
		}
		return in.say(object.Info, "Saved %d bytes.", size)
	})
	cmd.Flags().Int64Var(&request.Offset, "offset", 0, "the first byte to read")
	cmd.Flags().Int64Var(&request.Length, "length", 0, "the most bytes to read (default all the rest)")
	return cmd
}

func (c *cli) blobList() *cobra.Command {
	var limit int
	cmd := c.verb("list [PREFIX]", "List objects", func(in *invocation) error {
		return list(in, limit, func(cursor string) ([]blob.Summary, string, error) {
			page, err := in.tenant.Blob().List(in.ctx, blob.ListRequest{Prefix: in.arg(0), Limit: 1000, Cursor: cursor})
			return page.Objects, page.Cursor, err
		}, "KEY SIZE MODIFIED ETAG", func(s blob.Summary) []any { return []any{s.Key, s.Size, s.ModifiedAt, s.ETag} })
	})
	limitFlag(cmd, &limit)
	return cmd
}

func (c *cli) blobCopy() *cobra.Command {
	var request blob.CopyRequest
	var attributes blob.Attributes
	cmd := c.verb("copy FROM TO", "Copy an object; any attribute given replaces all of the source's", func(in *invocation) error {
		request.From, request.To = in.args[0], in.args[1]
		if slices.ContainsFunc([]string{"content-type", "cache-control", "content-disposition", "metadata"}, in.cmd.Flags().Changed) {
			request.Attributes = &attributes
		}
		return in.stored(in.tenant.Blob().Copy(in.ctx, request))
	})
	blobWriteFlags(cmd, &attributes, &request.Conditions)
	return cmd
}

func (in *invocation) presigned(result blob.Presigned, err error) error {
	if err != nil {
		return err
	}
	if result.Upload != "" && !in.json {
		fmt.Fprintln(os.Stderr, "After the PUT, run: kiln blob complete-upload", result.Upload)
	}
	return in.say(result, "%s", result.URL)
}

func (c *cli) blobPresignDownload() *cobra.Command {
	var request blob.PresignDownloadRequest
	cmd := c.verb("presign-download KEY", "Print a URL from which anyone can read an object", func(in *invocation) error {
		request.Key = in.args[0]
		return in.presigned(in.tenant.Blob().PresignDownload(in.ctx, request))
	})
	lifetimeFlag(cmd, &request.TTL, "ttl", "how long the URL works (default 15m)")
	cmd.Flags().BoolVar(&request.Native, "native", false, "have S3 serve it")
	return cmd
}

func (c *cli) blobPresignUpload() *cobra.Command {
	var request blob.PresignUploadRequest
	cmd := c.verb("presign-upload KEY", "Print a URL to which anyone can PUT an object", func(in *invocation) error {
		request.Key = in.args[0]
		return in.presigned(in.tenant.Blob().PresignUpload(in.ctx, request))
	})
	blobWriteFlags(cmd, &request.Attributes, &request.Conditions)
	lifetimeFlag(cmd, &request.TTL, "ttl", "how long the URL works (default 15m)")
	cmd.Flags().StringVar(&request.SHA256, "sha256", "", "refuse a body with another digest")
	cmd.Flags().Var(textFlag{(*plugins.Size)(&request.MaxBytes), "size"}, "max-bytes", "the largest body to accept")
	cmd.Flags().BoolVar(&request.Native, "native", false, "have S3 take it")
	return cmd
}
