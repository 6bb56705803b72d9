package plan

import (
	"testing"

	"github.com/tfwheel/tfwheel/internal/recipe"
	"github.com/tfwheel/tfwheel/internal/testtrees"
)

func TestTheLauncherStepsAsideWhereItCannotServe(t *testing.T) {
	for name, c := range map[string]struct {
		words  string
		change func(*recipe.Recipe)
		want   bool
	}{
		"GCC":              {words: "gcc=12", want: true},
		"clang":            {words: "clang=17", want: true},
		"an old GCC":       {words: "gcc=7"},
		"a sandbox":        {words: "gcc=12 flag=--spawn_strategy=sandboxed"},
		"turned off":       {words: "gcc=12", change: func(r *recipe.Recipe) { r.Compiler.ShareWork = new(false) }},
		"remote execution": {words: "gcc=12", change: func(r *recipe.Recipe) { r.Bazel.RemoteExecutor = "grpc://workers" }},
		"a shared cache":   {words: "gcc=12", change: func(r *recipe.Recipe) { r.Bazel.RemoteCache = "http://cache" }},
	} {
		s := describe(t, c.words)
		if c.change != nil {
			c.change(s.recipe)
		}
		if got := s.plan(t, testtrees.FS(t, "2.14")).Layout.Launcher; got != c.want {
			t.Errorf("with %s the launcher is used: %t", name, got)
		}
	}
}
