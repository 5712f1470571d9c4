package runtime

import "context"

// AsCompiler runs work that is like a compile, such as bundling a script, in one of the places that bound
// how many compiles run at once. It gives work the engine's config, with its defaults, for the limits.
func (e *Engine) AsCompiler(ctx context.Context, work func(Config) error) error {
	if err := e.compiling.enter(ctx); err != nil {
		return err
	}
	defer e.compiling.leave()
	return work(e.config)
}
