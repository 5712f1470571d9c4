package host_test

import (
	"bufio"
	"bytes"
	"encoding/json"
	"flag"
	"fmt"
	"io"
	"maps"
	"mime/multipart"
	"net/http"
	"net/url"
	"os"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/redis/go-redis/v9"

	"github.com/kilnhost/kiln/host"
	"github.com/kilnhost/kiln/host/internal/api/reference"
	. "github.com/kilnhost/kiln/internal/hosttest"
	"github.com/kilnhost/kiln/internal/testenv"
	"github.com/kilnhost/kiln/primitives"
	"github.com/kilnhost/kiln/primitives/outbox"
)

// tar is the one kind of body that has no example, since it is not text.
const tar = "application/x-tar"

var update = flag.Bool("update", false, "record the answers to the API's examples")

func TestEveryRouteIsDescribedWithAnExample(t *testing.T) {
	for _, o := range operations(t, Start(t, host.Config{})) {
		if o.Description == "" {
			t.Errorf("%s has no step in tour.toml", o.ID)
		}
		for _, body := range []documentedBody{o.RequestBody, o.Responses["200"]} {
			for kind, media := range body.Content {
				if media.Example == nil && kind != tar {
					t.Errorf("%s has no example of %s", o.ID, kind)
				}
			}
		}
	}
}

func TestTheExamplesWork(t *testing.T) {
	valkey, minio, shop := testenv.Valkey(t), testenv.S3(t), testenv.TenantPostgres(t)
	config := host.Config{TestClock: true, PublicURL: "https://apps.example.com"}
	config.Backend.Blobs.URL, config.Backend.Streams.Redis = testenv.Bucket(t), valkey.URL()
	h := Start(t, config)
	producer := redis.NewClient(Must(redis.ParseURL(valkey.URL())))
	defer producer.Close()
	Must(producer.XAdd(t.Context(), &redis.XAddArgs{Stream: "prod.payments", Values: []string{"cents", "250"}}).Result())
	testenv.AsSuperuser(t, shop, "SET ROLE "+Must(url.Parse(shop)).User.Username()+";"+Must(outbox.Schema("postgres")))
	inward := strings.NewReplacer("postgres://acme:secret@db.example.com/acme", testenv.TenantPostgres(t), "postgres://shop:secret@db.example.com/shop", shop)

	routes := map[string]operation{}
	for _, o := range operations(t, h) {
		routes[o.ID] = o
	}
	steps, recorded := reference.Tour()
	var answers []reference.Answer
	for i, step := range steps {
		step = step.Resolve(answers)
		step.Body = inward.Replace(step.Body)
		to := h
		if step.Route == "host-backup" { // A test clock needs a store in memory, which has no backup.
			to = Start(t, host.Config{Backend: primitives.Config{Store: testenv.SQLite(t)}})
		}
		answer := reference.Answer{Route: step.Route, Body: send(t, to, routes[step.Route], step)}
		answers = append(answers, answer)
		switch step.Route {
		case "blob-presign-upload":
			expect(t, Do(t, http.MethodPut, answer.Body.(map[string]any)["url"].(string), "a picture"), 200, "")
		case "plugin-rollback":
			h.As(t, reference.Tenant).Logged("a visitor")
		case "stream-pending":
			time.Sleep(2 * time.Millisecond) // The next step claims what has been idle for one.
		}
		if !*update && (i >= len(recorded) || recorded[i].Route != answer.Route || !slices.Equal(fields(recorded[i].Body), fields(answer.Body))) {
			t.Fatalf("%s now answers %v; record that with go test ./host -run TheExamplesWork -update", step.Route, answer.Body)
		}
	}
	if *update {
		var lines []string
		for _, answer := range answers {
			shorten(answer.Body)
			lines = append(lines, strings.ReplaceAll(string(Must(json.Marshal(answer))), minio.Endpoint, "https://s3.example.com"))
		}
		Must(0, os.WriteFile("internal/api/reference/answers_gen.json", []byte("[\n"+strings.Join(lines, ",\n")+"\n]\n"), 0o666))
	}
}

// shorten keeps three items of each list.
func shorten(body any) {
	object, _ := body.(map[string]any)
	for name, value := range object {
		if list, ok := value.([]any); ok {
			object[name] = list[:min(len(list), 3)]
		}
	}
}

// fields leaves out those that an answer has only at some moments.
func fields(body any) []string {
	object, _ := body.(map[string]any)
	return slices.DeleteFunc(slices.Sorted(maps.Keys(object)), func(name string) bool {
		return slices.Contains([]string{"oldest_age", "last_tick", "more"}, name)
	})
}

// send returns the answer to a step, or its first event.
func send(t *testing.T, h *Host, o operation, step reference.Step) (answer any) {
	path, query := o.path, url.Values{}
	for name, value := range step.Parameters {
		if strings.Contains(path, "{"+name+"}") {
			path = strings.Replace(path, "{"+name+"}", fmt.Sprint(value), 1)
		} else if name != "tenant" {
			query.Set(name, fmt.Sprint(value))
		}
	}
	body, kind := bytes.NewBufferString(step.Body), "application/json"
	if step.Files != nil {
		form := multipart.NewWriter(body)
		for name, text := range step.Files {
			Must(io.WriteString(Must(form.CreateFormFile(name, name)), text))
		}
		kind = form.FormDataContentType()
		Must(0, form.Close())
	}
	request := Must(http.NewRequestWithContext(t.Context(), o.method, h.AdminURL+path+"?"+query.Encode(), body))
	request.Header = http.Header{"Authorization": {"Bearer " + Token}, "Content-Type": {kind}}
	response, err := http.DefaultClient.Do(request)
	if err != nil {
		t.Fatal(err)
	}
	defer response.Body.Close()
	if response.Header.Get("Content-Type") == "text/event-stream" {
		var event string
		for lines := bufio.NewScanner(response.Body); !strings.Contains(event, "data:") && lines.Scan(); {
			event += lines.Text() + "\n"
		}
		return event + "\n"
	}
	text := Must(io.ReadAll(response.Body))
	if response.StatusCode != http.StatusOK {
		t.Errorf("%s got %s %s", step.Route, response.Status, text)
	}
	if response.Header.Get("Content-Type") != tar && json.Unmarshal(text, &answer) != nil {
		return string(text)
	}
	return answer
}
