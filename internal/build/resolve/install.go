package resolve

import (
	"cmp"
	"context"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/tfwheel/tfwheel/internal/build/session"
	"github.com/tfwheel/tfwheel/internal/build/spec"
	"github.com/tfwheel/tfwheel/internal/format/lock"
	"github.com/tfwheel/tfwheel/internal/system/proc"
	"github.com/tfwheel/tfwheel/internal/system/pyenv"
	"github.com/tfwheel/tfwheel/internal/system/store"
	"github.com/tfwheel/tfwheel/internal/text/finding"
	"github.com/tfwheel/tfwheel/internal/text/version"
	"github.com/tfwheel/tfwheel/toolchains"
)

// InstallTools installs the tools that the last Spec lacks, and returns the Spec as it then is. It decides anew
// after each tool, since an installed CUDA speaks for itself on which compiler it takes.
func (r *Resolver) InstallTools(ctx context.Context, line func(string)) (_ *spec.Spec, installed bool, err error) {
	var tried []toolchains.Request
	for err == nil && !r.last.Findings.Failed() {
		tools := r.last.Toolchain
		if len(tools.Missing) > 0 {
			if slices.Contains(tried, tools.Missing[0]) {
				return r.last, true, finding.Errorf(finding.ToolchainMissing, "what conda-forge installs as %s does not fit the recipe", tools.Missing[0]).
					WithFix("Install it yourself, and give its path in the recipe.")
			}
			tried = append(tried, tools.Missing[0])
			err = r.installTool(ctx, tools.Missing[0], line)
		} else if !slices.ContainsFunc(tools.Tools(), r.session.DiscardIfDamaged) {
			break
		}
		if err == nil {
			err = r.decide(ctx)
		}
	}
	return r.last, len(tried) > 0, err
}

func (r *Resolver) installTool(ctx context.Context, request toolchains.Request, line func(string)) error {
	_, err := r.session.InstallTool(ctx, request, r.Locked, line)
	treeCanDownloadIt := r.Tree.CUDA.Hermetic && (request.Kind == toolchains.CUDA || request.Kind == toolchains.CuDNN)
	if err == nil || ctx.Err() != nil || !treeCanDownloadIt {
		return err
	}
	r.Unavailable = append(r.Unavailable, request.Kind)
	r.Findings.Add(finding.Warnf(finding.ToolchainMissing, "%s could not be installed, so Bazel downloads it", request).WithFix("To go there at once, set [cuda] hermetic = true."))
	return nil
}

// Auditwheel chooses a policy by itself from this release on.
const Auditwheel = "auditwheel>=6.4,<7"

// MakeEnvironments makes the Python environments of the build and of auditwheel, where they are needed, and returns the final Spec.
func (r *Resolver) MakeEnvironments(ctx context.Context, line func(string)) (_ *spec.Spec, made bool, err error) {
	maker := &environmentMaker{Session: r.session, locked: r.Locked, line: line}
	pinned := cmp.Or(r.Locked, &lock.Lock{})
	python := r.Toolchain.Python
	environments := &r.Environments
	if layout := r.last.Layout; layout.PythonEnv != "" {
		environments.BuildPackages, err = maker.make(ctx, pyenv.Env{Dir: layout.PythonEnv, Base: python}, pinned.BuildPackages, layout.Packages)
	}
	if err == nil && r.Product.IsWheel && r.Recipe.Wheel.Manylinux != "" {
		environments.Auditwheel, environments.RepairPackages, err = maker.makeForAuditwheel(ctx, python, pinned.RepairPackages)
	}
	environments.Traffic = maker.traffic
	if err == nil && len(environments.BuildPackages)+len(environments.RepairPackages) > 0 {
		err = r.decide(ctx)
	}
	return r.last, maker.made, err
}

type environmentMaker struct {
	*session.Session
	locked *lock.Lock
	line   func(string)
	// traffic is what the environments fetched when they were made, and made says that one was made just now.
	traffic lock.Traffic
	made    bool
}

func (m *environmentMaker) makeForAuditwheel(ctx context.Context, python toolchains.Tool, pins []string) (env pyenv.Env, installed []string, err error) {
	suits := func(release string) bool { return version.AtLeast(release, "3.10") }
	if !suits(python.Version) {
		if python, err = m.Python(ctx, "auditwheel", suits, "3.12"); err != nil {
			return env, nil, err
		}
	}
	env = pyenv.Env{Dir: m.Store.Path("envs", store.Key(python.Path, python.Version, Auditwheel, pins)), Base: python}
	installed, err = m.make(ctx, env, pins, []string{Auditwheel})
	return env, installed, err
}

// envRecord is what went into one of the cache's virtual environments.
type envRecord struct {
	Packages []string     `json:"packages"`
	Traffic  lock.Traffic `json:"traffic"`
}

// make makes a virtual environment in the cache, once, and returns its packages.
func (m *environmentMaker) make(ctx context.Context, env pyenv.Env, pins, packages []string) ([]string, error) {
	var record envRecord
	path := filepath.Join(env.Dir, "tfwheel.json")
	err := store.Once(ctx, env.Dir, func() error {
		m.made = true
		m.Observer.Say("installing Python packages: " + strings.Join(packages, ", "))
		scratch, err := m.Store.TempDir("install")
		if err != nil {
			return err
		}
		defer os.RemoveAll(scratch)
		env.Vars = proc.BaseEnv().With(proc.Private(scratch)).With(m.PipEnv(ctx, env.Base))
		env.Line = m.line
		m.Relay.Expect(nil, m.locked)
		record.Traffic, err = m.ThroughRelay(func() error {
			if err := env.Create(ctx); err != nil {
				return err
			}
			return env.Install(ctx, pins, packages...)
		})
		if err != nil {
			return err
		}
		if record.Packages, err = env.Packages(ctx); err != nil {
			return err
		}
		return store.WriteJSON(path, record)
	})
	if err == nil {
		err = store.ReadJSON(path, &record)
	}
	m.traffic = m.traffic.Plus(record.Traffic)
	return record.Packages, err
}
