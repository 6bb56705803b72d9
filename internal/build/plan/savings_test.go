package plan

import (
	"testing"

	"github.com/tfwheel/tfwheel/internal/dev/testtrees"
)

func TestTheLauncherStepsAsideWhereItCannotServe(t *testing.T) {
	for name, c := range map[string]struct {
		words  string
		change func(*setup)
		want   bool
	}{
		"GCC":              {words: "gcc=12", want: true},
		"clang":            {words: "clang=17", want: true},
		"an old GCC":       {words: "gcc=7"},
		"a sandbox":        {words: "gcc=12 flag=--spawn_strategy=sandboxed"},
		"turned off":       {words: "gcc=12", change: func(s *setup) { s.recipe.Compiler.ShareWork = new(false) }},
		"remote execution": {words: "gcc=12", change: func(s *setup) { s.recipe.Bazel.RemoteExecutor = "grpc://workers" }},
		"a shared cache":   {words: "gcc=12", change: func(s *setup) { s.tools[0].Path, s.recipe.Bazel.RemoteCache = "/usr/bin/gcc", "http://cache" }},
	} {
		s := describe(t, c.words)
		if c.change != nil {
			c.change(s)
		}
		if got := s.plan(t, testtrees.FS(t, "2.14")).Layout.Launcher; got != c.want {
			t.Errorf("with %s the launcher is used: %t", name, got)
		}
	}
}
