// Package reference describes each route of the API, with an example that a host has really answered.
package reference

import (
	_ "embed"
	"encoding/json"
	"regexp"
	"strconv"
	"strings"

	"github.com/danielgtaylor/huma/v2"
	"github.com/pelletier/go-toml/v2"
)

// Tenant is whom the examples act on.
const Tenant = "acme"

var (
	//go:embed tour.toml
	tour []byte
	//go:embed answers_gen.json
	recorded []byte
)

// Step is one request of the tour.
type Step struct {
	Route, About string
	// Parameters go in the path or the query, as the route says.
	Parameters map[string]any
	Body       string
	// Files are the parts of a multipart body.
	Files map[string]string
}

// Answer is the body that a step got: decoded JSON, or text.
type Answer struct {
	Route string `json:"route"`
	Body  any    `json:"body"`
}

// Tour returns the steps, and the answers that were recorded for them.
func Tour() (steps []Step, answers []Answer) {
	var file struct{ Step []Step }
	if err := toml.Unmarshal(tour, &file); err != nil {
		panic(err)
	}
	if err := json.Unmarshal(recorded, &answers); err != nil {
		panic(err)
	}
	return file.Step, answers
}

var mention = regexp.MustCompile(`\$[a-z][\w.-]+`)

// Resolve returns the step with the parts of earlier answers that it mentions filled in.
func (s Step) Resolve(earlier []Answer) Step {
	fill := func(text string) string {
		return mention.ReplaceAllStringFunc(text, func(path string) string { return lookUp(earlier, strings.Split(path[1:], ".")) })
	}
	parameters := map[string]any{"tenant": Tenant}
	for name, value := range s.Parameters {
		if text, ok := value.(string); ok {
			value = fill(text)
		}
		parameters[name] = value
	}
	s.Parameters, s.Body = parameters, fill(s.Body)
	return s
}

func lookUp(earlier []Answer, path []string) string {
	var value any
	for _, answer := range earlier {
		if answer.Route == path[0] {
			value = answer.Body
		}
	}
	for _, part := range path[1:] {
		object, _ := value.(map[string]any)
		list, _ := value.([]any)
		if i, err := strconv.Atoi(part); err == nil && i < len(list) {
			value = list[i]
		} else {
			value = object[part]
		}
	}
	text, _ := value.(string)
	return text
}

func byID(document *huma.OpenAPI) map[string]*huma.Operation {
	all := map[string]*huma.Operation{}
	for _, item := range document.Paths {
		for _, o := range []*huma.Operation{item.Get, item.Put, item.Post, item.Patch, item.Delete} {
			if o != nil {
				all[o.OperationID] = o
			}
		}
	}
	return all
}

// Describe adds the descriptions and examples to a document.
func Describe(document *huma.OpenAPI) {
	operations := byID(document)
	steps, answers := Tour()
	for i, answer := range answers[:min(len(answers), len(steps))] {
		step := steps[i].Resolve(answers[:i])
		o := operations[step.Route]
		if o == nil || step.About == "" {
			continue
		}
		o.Description = step.About
		for _, p := range o.Parameters {
			if example, ok := step.Parameters[p.Name]; ok {
				p.Example = example
			}
		}
		if o.RequestBody != nil {
			for kind, media := range o.RequestBody.Content {
				switch kind {
				case "application/json":
					media.Example = json.RawMessage(step.Body)
				case "multipart/form-data":
					media.Example = step.Files
				default:
					media.Example = step.Body
				}
			}
		}
		for _, media := range o.Responses["200"].Content {
			media.Example = answer.Body
		}
	}
}
