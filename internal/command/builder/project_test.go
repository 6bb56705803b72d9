//go:build linux

package builder

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/tfwheel/tfwheel/internal/build/session"
	"github.com/tfwheel/tfwheel/internal/dev/testtrees"
	"github.com/tfwheel/tfwheel/internal/format/recipe"
	"github.com/tfwheel/tfwheel/internal/system/proc"
	"github.com/tfwheel/tfwheel/internal/system/store"
)

// projectScript makes two folders of tools that have the same versions in other bytes. A plan only asks them for their versions.
const projectScript = `
commit() { git -C $1 add -A; git -C $1 -c user.name=a -c user.email=a@example.com commit -qm $2; git -C $1 tag $2; }
git init -qb main tree; commit tree first; echo > tree/more; commit tree second
git clone -q tree fork; echo > fork/theirs; commit fork theirs
program() { printf '#!/bin/sh\n# %s\n%s\n' $name "$2" > $name/$1; chmod +x $name/$1; }
for name in one two; do
  mkdir -p $name/bin $name/include/crt $name/lib $name/.info
  program python 'exec python3 "$@"'; program gcc 'exec /usr/bin/gcc "$@"'; program bazel 'echo bazel 6.5.0; echo Build label: 6.5.0'
  program bin/nvcc 'echo release 12.4, V12.4.131'; program bin/hipcc 'echo HIP version: 6.1.0'; echo 6.1.0 > $name/.info/version
  for header in cuda crt/host_config cudnn nccl; do echo "// $name" > $name/include/$header.h; done
  touch $name/lib/libcudart.so.12 $name/lib/libcublas.so.12 $name/lib/libcudnn.so.9 $name/lib/libnccl.so.2
  tar cf $name.tar $name
  printf -- '--- /dev/null\n+++ b/added\n@@ -0,0 +1 @@\n+%s\n' $name > $name.patch
done
echo 'import helper' > check.py; echo one > helper.py
`

// project is a user's folder with a tree, and the session in which its recipes are planned.
type project struct {
	*testing.T
	dir     string
	session *session.Session
}

func newProject(t *testing.T) project {
	p := project{T: t, dir: t.TempDir()}
	p.must(os.CopyFS(filepath.Join(p.dir, "tree"), testtrees.FS(t, "2.19")))
	p.shell(projectScript)
	cache, err := store.Open(t.TempDir())
	p.must(err)
	p.session, err = session.Open(t.Context(), cache, p.load(""), session.Options{Offline: true, Out: filepath.Join(p.dir, "dist")}, stopper{})
	p.must(err)
	t.Cleanup(p.session.Close)
	return p
}

func (p project) must(err error) {
	p.Helper()
	if err != nil {
		p.Fatal(err)
	}
}

func (p project) shell(script string) {
	p.Helper()
	p.must(proc.Cmd{Args: []string{"sh", "-ec", script}, Dir: p.dir}.Run(p.Context()))
}

func (p project) load(text string) *recipe.Recipe {
	p.Helper()
	if !strings.Contains(text, "source.url") {
		text = "source.url = 'tree'\n" + text
	}
	file := filepath.Join(p.dir, recipe.DefaultName)
	p.must(os.WriteFile(file, []byte(text), 0o644))
	r, err := recipe.Load(file)
	p.must(err)
	p.must(r.Finish(recipe.CommandLine{}))
	return r
}

// plan opens a session of its own where the recipe changes what the shared one has found.
func (p project) plan(r *recipe.Recipe) *Plan {
	p.Helper()
	s := p.session
	if r.Source.URL != s.Recipe.Source.URL || r.Toolchains.Managed {
		var err error
		s, err = session.Open(p.Context(), s.Store, r, s.Options, stopper{})
		p.must(err)
		defer s.Close()
	}
	usual := s.Recipe
	defer func() { s.Recipe = usual }()
	s.Recipe = r
	plans, err := Plans(p.Context(), s)
	p.must(err)
	return plans[0]
}
