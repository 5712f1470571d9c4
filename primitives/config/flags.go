package config

import (
	"cmp"
	"context"
	"encoding/json"
	"maps"
	"slices"

	"github.com/kilnhost/kiln/internal/driver"
	"github.com/kilnhost/kiln/primitives/fault"
	"github.com/kilnhost/kiln/primitives/internal/scope"
)

func decodeFlag(setting driver.Setting) (*Flag, error) {
	var stored Flag
	if err := json.Unmarshal(setting.Value, &stored); err != nil {
		return nil, err
	}
	flag := stored.complete()
	return flag, flag.check()
}

// SetFlag makes or replaces a flag, and returns it with its defaults filled in.
func (h *Handle) SetFlag(ctx context.Context, flag Flag) (Flag, error) {
	return scope.Call(ctx, h.scope, "flag.set", func(ctx context.Context) (Flag, error) {
		size := 0
		for _, subject := range flag.Allow {
			size += len(subject) + len(`"",`)
		}
		for _, variant := range flag.Variants {
			size += len(variant.Value) + len(`{},`)
		}
		most := h.service.limits.ValueBytes
		if err := scope.Size("the flag", size, most); err != nil {
			return Flag{}, err
		}
		completed := flag.complete()
		if err := completed.check(); err != nil {
			return Flag{}, err
		}
		encoded, err := json.Marshal(completed)
		if err = cmp.Or(err, scope.Size("the flag", len(encoded), most)); err != nil {
			return Flag{}, err
		}
		return *completed, h.put(ctx, driver.FlagSetting, []driver.Setting{{Name: flag.Name, Value: encoded}})
	})
}

// Flag reads a flag from the store. It fails with fault.NotFound if there is none.
func (h *Handle) Flag(ctx context.Context, name string) (Flag, error) {
	return scope.Call(ctx, h.scope, "flag.get", func(ctx context.Context) (Flag, error) {
		if err := checkName(driver.FlagSetting, name); err != nil {
			return Flag{}, err
		}
		found, err := h.service.env.Store.ReadSettings(ctx, h.group(driver.FlagSetting), []string{name})
		if err != nil {
			return Flag{}, err
		}
		if len(found) == 0 {
			return Flag{}, fault.New(fault.NotFound, "there is no flag %q; `kiln flag list` shows them", name)
		}
		flag, err := decodeFlag(found[0])
		if err != nil {
			return Flag{}, err
		}
		return *flag, nil
	})
}

// DeleteFlag removes a flag.
func (h *Handle) DeleteFlag(ctx context.Context, name string) (DeleteResult, error) {
	return h.delete(ctx, driver.FlagSetting, name)
}

// FlagsResult is a page of flags.
type FlagsResult struct {
	Flags  []Flag `json:"flags"`
	Cursor string `json:"cursor,omitempty" doc:"Asks for the next page. Absent at the end."`
}

// Flags lists flags in the order of their names' bytes.
func (h *Handle) Flags(ctx context.Context, request ListRequest) (FlagsResult, error) {
	return scope.Call(ctx, h.scope, "flag.list", func(ctx context.Context) (result FlagsResult, err error) {
		page, found, err := h.scan(ctx, driver.FlagSetting, request)
		found, result.Cursor = scope.Cut(page, found, settingName)
		result.Flags = make([]Flag, len(found))
		for i, setting := range found {
			flag, err := decodeFlag(setting)
			if err != nil {
				return result, err
			}
			result.Flags[i] = *flag
		}
		return result, err
	})
}

// EvaluateRequest asks a flag about a subject.
type EvaluateRequest struct {
	Name    string `json:"name"`
	Subject string `json:"subject,omitempty" doc:"Whom the answer is for, such as a user's id."`
}

// Evaluate answers from the cache. The same flag, subject and overrides give the same answer on every
// host. A flag that does not exist is off, for [ReasonMissing].
func (h *Handle) Evaluate(ctx context.Context, request EvaluateRequest) (Evaluation, error) {
	return scope.Call(ctx, h.scope, "flag.evaluate", func(ctx context.Context) (Evaluation, error) {
		if err := cmp.Or(checkName(driver.FlagSetting, request.Name), scope.Text("subject", request.Subject, MaxSubjectBytes)); err != nil {
			return Evaluation{}, err
		}
		read, stale, err := h.service.cache.read(ctx, h.group(driver.FlagSetting), request.Name)
		var flag *Flag
		if err == nil && read[request.Name].found {
			flag, err = read[request.Name].flag()
		}
		if err != nil {
			return Evaluation{}, err
		}
		evaluation, err := h.evaluate(flag, request)
		evaluation.Stale = stale
		return evaluation, err
	})
}

// evaluate takes nil for a flag that is not stored, which an override can still switch.
func (h *Handle) evaluate(flag *Flag, request EvaluateRequest) (Evaluation, error) {
	override := h.service.overrides[h.group(driver.FlagSetting)][request.Name]
	if flag == nil {
		if !isSwitch(override) {
			return Evaluation{Name: request.Name, Reason: ReasonMissing}, nil
		}
		flag = Flag{Name: request.Name}.complete()
	}
	return flag.evaluate(request.Subject, override)
}

// EvaluateAllRequest asks every flag about a subject.
type EvaluateAllRequest struct {
	Subject string `json:"subject,omitempty"`
}

// EvaluateAllResult is the answer of [Handle.EvaluateAll].
type EvaluateAllResult struct {
	Evaluations []Evaluation `json:"evaluations" doc:"In the order of the flags' names."`
}

// EvaluateAll answers for every flag. Like a list, it reads the store.
func (h *Handle) EvaluateAll(ctx context.Context, request EvaluateAllRequest) (EvaluateAllResult, error) {
	return scope.Call(ctx, h.scope, "flag.evaluate_all", func(ctx context.Context) (result EvaluateAllResult, err error) {
		if err := scope.Text("subject", request.Subject, MaxSubjectBytes); err != nil {
			return result, err
		}
		flags := map[string]*Flag{}
		for name := range h.service.overrides[h.group(driver.FlagSetting)] {
			flags[name] = nil
		}
		for list, more := (ListRequest{Limit: scope.MaxPage}), true; more; {
			page, err := h.Flags(ctx, list)
			if err != nil {
				return result, err
			}
			for _, flag := range page.Flags {
				flags[flag.Name] = &flag
			}
			list.Cursor, more = page.Cursor, page.Cursor != ""
		}
		result.Evaluations = []Evaluation{}
		for _, name := range slices.Sorted(maps.Keys(flags)) {
			evaluation, err := h.evaluate(flags[name], EvaluateRequest{name, request.Subject})
			if err != nil {
				return result, err
			}
			if evaluation.Reason != ReasonMissing {
				result.Evaluations = append(result.Evaluations, evaluation)
			}
		}
		return result, nil
	})
}
