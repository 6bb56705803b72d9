//go:build linux

package builder

import (
	"fmt"
	"maps"
	"slices"
	"strings"
	"testing"

	"github.com/tfwheel/tfwheel/internal/text/finding"
)

func TestAPlanNamesWhatACheckoutAddsToItsCommit(t *testing.T) {
	t.Parallel()
	p := newProject(t)
	p.shell("cd tree; echo 'try-import %workspace%/.bazelrc.user' >> .bazelrc; echo 'build --copt=-DMINE' > .bazelrc.user; echo .bazelrc.user > .git/info/exclude")
	planned := p.plan(p.load(""))
	said := fmt.Sprint(planned.Spec.Findings)
	if !slices.Equal(planned.Source.Uncommitted, []string{".bazelrc"}) || !strings.Contains(said, "--copt=-DMINE") {
		t.Errorf("uncommitted are %q, and the findings %s", planned.Source.Uncommitted, said)
	}
	if committed := p.plan(p.load("source.ref = 'HEAD'")); committed.Spec.Findings.Has(finding.SourceModified) {
		t.Errorf("the commit itself has %v", committed.Spec.Findings)
	}
}

func TestAPlanHasEveryStepWithItsCommands(t *testing.T) {
	t.Parallel()
	p := newProject(t)
	planned := p.plan(p.load("wheel.manylinux = 'auto'\nverify.commands = 'true'"))
	shown := map[string]string{}
	for _, step := range planned.Steps {
		shown[step.Name] = fmt.Sprint(step.Actions)
	}
	for name, want := range map[string]string{"configure": "./configure", "bazel": "pip_package:wheel", "package": "auditwheel repair", "verify": "pip install"} {
		if !strings.Contains(shown[name], want) {
			t.Errorf("the step %s lacks %s, among %v", name, want, slices.Collect(maps.Values(shown)))
		}
	}
}
