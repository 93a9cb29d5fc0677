package service

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"reflect"

	"mcpg/redact"
	"mcpg/session"
	"mcpg/target"
	"mcpg/target/log/calls"
)

// Edit gives a target other settings. Those of its Opening replace the target's own; a target
// from a config file is read from that again, and they are laid over it.
type Edit struct {
	Opening
	// A face is never given a secret's value, so it names those that are to stay.
	KeepBearer  bool     `json:"keep_bearer"`
	KeepHeaders []string `json:"keep_headers"`
	KeepEnv     []string `json:"keep_env"`
}

// Edit replaces a target with one that has the new settings, and starts connecting that.
// It has a new log, since a recording is of one target. After an error the old one is untouched.
func (t *Target) Edit(ctx context.Context, edit Edit) (*Target, error) {
	if t.uploadDir != "" {
		return nil, errors.New("an uploaded recording has no settings to edit")
	}
	spec, err := t.editedBase(edit)
	if err != nil {
		return nil, err
	}
	spec = spec.With(edit.Spec)
	if err := spec.Validate(); err != nil {
		return nil, err
	}
	next, err := t.hub.replace(ctx, t, spec)
	if err != nil {
		return nil, err
	}
	next.ConnectSoon(ctx)
	return next, nil
}

// editedBase returns the target that an edit names, with the secrets that it keeps.
func (t *Target) editedBase(edit Edit) (target.Spec, error) {
	old := t.spec
	if old.Entry.Source != "" && edit.Target == old.Entry.Source {
		return old.RereadWithout(clearSettings)
	}
	spec, err := t.editedPlace(edit.Target)
	if err != nil {
		return spec, err
	}
	kept := target.Spec{Name: old.Name, WaitMs: old.WaitMs, Headers: only(old.Headers, edit.KeepHeaders), Env: only(old.Env, edit.KeepEnv)}
	if edit.KeepBearer {
		kept.Bearer = old.Bearer
	}
	keepsCredential := kept.Bearer != "" || len(kept.Headers) > 0
	if keepsCredential && !old.SharesOrigin(spec) {
		return spec, errors.New("the token and headers were given for another host or port; enter them again, or take them out")
	}
	return spec.With(kept), nil
}

// clearSettings takes out what Settings shows, as an edit gives all of that anew.
func clearSettings(spec *target.Spec) {
	spec.ProtocolVersion = ""
	spec.TimeoutMs = 0
	spec.CACert = ""
	spec.TLSClientCert = ""
	spec.TLSClientKey = ""
}

// takeOver gives a new target what a person has set on the one that it replaces.
func (t *Target) takeOver(ctx context.Context, old *Target) error {
	old.mu.Lock()
	subscribed := maps.Clone(old.subscribed)
	roots := old.chosenRoots
	old.mu.Unlock()

	t.change(func() { t.subscribed = subscribed })
	if roots != nil {
		if err := t.ChangeRoots(ctx, *roots); err != nil {
			t.warn(fmt.Sprintf("the roots that were set could not be kept: %v", err))
		}
	}
	return t.MaskValues(ctx, old.masking.values())
}

// editedPlace reads an edit's target. One that is still as it was shown stands for the original, masked parts included.
func (t *Target) editedPlace(text string) (target.Spec, error) {
	if text == t.Description().String() {
		return t.spec.Place(), nil
	}
	if redact.IsMasked(text) {
		return target.Spec{}, errors.New("the target holds a masked value; enter that again in place of its [redacted:…]")
	}
	return target.Parse(text)
}

func only(values map[string]string, names []string) map[string]string {
	kept := map[string]string{}
	for _, name := range names {
		value, ok := values[name]
		if ok {
			kept[name] = value
		}
	}
	return kept
}

// Connect makes the target ready. One from a config file is first read from that again. If its entry
// has changed the target is replaced, unless that would lose the log of a call: then its View says so.
func (t *Target) Connect(ctx context.Context) error {
	if t.spec.Entry.Source == "" || t.Status().State == session.Ready {
		return t.Session.Connect(ctx)
	}
	fresh, readErr := t.spec.Reread()
	hasChanged := !reflect.DeepEqual(fresh, t.spec)
	if hasChanged && !t.hasSteps() {
		next, err := t.hub.replace(ctx, t, fresh)
		if err != nil {
			return err
		}
		return next.Session.Connect(ctx)
	}
	t.change(func() { t.entryChanged = hasChanged })
	err := t.Session.Connect(ctx)
	if readErr != nil {
		t.warn(fmt.Sprintf("the settings are those from before, as the config could not be read again: %v", readErr))
	}
	return err
}

func (t *Target) hasSteps() bool {
	for id := calls.ID(1); id <= t.Log().CallCount(); id++ {
		if t.log.Call(id).IsStep() {
			return true
		}
	}
	return false
}
