package pipeline

import (
	"cmp"
	"context"
	"errors"
	"os"
	"path/filepath"
	"slices"

	"github.com/kballard/go-shellquote"

	"github.com/tfwheel/tfwheel/internal/fetch"
	"github.com/tfwheel/tfwheel/internal/finding"
	"github.com/tfwheel/tfwheel/internal/launcher"
	"github.com/tfwheel/tfwheel/internal/lock"
	"github.com/tfwheel/tfwheel/internal/plan"
	"github.com/tfwheel/tfwheel/internal/redact"
	"github.com/tfwheel/tfwheel/internal/store"
	"github.com/tfwheel/tfwheel/internal/version"
	"github.com/tfwheel/tfwheel/toolchains"
)

// install installs a tool, from the lock's own packages if there is one.
func (s *Session) install(ctx context.Context, r toolchains.Request, locked *lock.Lock, line func(string)) (tool toolchains.Tool, err error) {
	s.observer.Say("installing " + r.String())
	installer := toolchains.Installer{
		Dir: s.finder.Dir, Channel: redact.URL(s.Recipe.Network.CondaChannel), Env: s.relay.Env(), Line: line,
		Download: func(ctx context.Context, url, sha256 string) (string, error) {
			file, err := s.sources.Fetch.Get(ctx, fetch.Request{URLs: []string{url}, SHA256: sha256})
			return file.Path, err
		},
	}
	if clients := (inventory{ctx, s}).Find(toolchains.Conda); len(clients) > 0 {
		installer.Conda = clients[0].Path
	}
	var packages []toolchains.Package
	if locked != nil {
		pinned, _ := locked.Tool(r.Kind)
		packages = pinned.Packages
	}
	s.relay.Expect(nil, nil)
	_, err = s.throughRelay(func() error {
		tool, err = installer.Install(ctx, r, packages...)
		return err
	})
	return tool, err
}

func installedIn(tool toolchains.Tool) string {
	return cmp.Or(tool.Prefix, filepath.Dir(filepath.Dir(tool.Path)))
}

// discardIfDamaged makes a tool that we installed count as missing if it has lost files since.
func (s *Session) discardIfDamaged(tool toolchains.Tool) bool {
	dir := installedIn(tool)
	if tool.Request == nil || !store.Made(dir) || store.Intact(dir) {
		return false
	}
	s.observer.Say(tool.Kind.Title() + " in the cache has lost or changed files")
	store.Unfinish(dir)
	return true
}

// installMissing installs what the plan lacks, and returns the plan as it then is. It decides anew
// after each tool, since an installed CUDA speaks for itself on which compiler it takes.
func (b *build) installMissing(ctx context.Context) (installed bool, err error) {
	var tried []toolchains.Request
	for !b.plan.Findings.Failed() {
		if len(b.plan.Kit().Missing) == 0 {
			if !slices.ContainsFunc(b.plan.Kit().Tools(), b.discardIfDamaged) {
				break
			}
			if err := b.replan(ctx); err != nil {
				return true, err
			}
			continue
		}
		r := b.plan.Kit().Missing[0]
		if slices.Contains(tried, r) {
			return true, finding.Errorf(finding.ToolchainMissing, "what conda-forge installs as %s does not fit the recipe", r).WithFix("Install it yourself, and give its path in the recipe.")
		}
		tried = append(tried, r)
		_, err := b.install(ctx, r, b.in.Locked, b.log.line)
		if err != nil && ctx.Err() == nil && b.in.Tree.CUDA.Hermetic && (r.Kind == toolchains.CUDA || r.Kind == toolchains.CuDNN) {
			b.in.Unavailable = append(b.in.Unavailable, r.Kind)
			b.in.problems.Add(finding.Warnf(finding.ToolchainMissing, "%s could not be installed, so Bazel downloads it", r).WithFix("To go there at once, set [cuda] hermetic = true."))
		} else if err != nil {
			return true, err
		}
		if err := b.replan(ctx); err != nil {
			return true, err
		}
	}
	return len(tried) > 0, nil
}

// arrange makes the links and scripts of a plan's layout, for the tools that are installed.
func (s *Session) arrange(ctx context.Context, p *plan.Plan) error {
	layout, kit := p.Layout, p.Kit()
	var errs []error
	for _, part := range []toolchains.Tool{kit.CUDA, kit.CuDNN, kit.NCCL} {
		if dir := layout.Toolkits[part.Kind]; part.Libraries != "" && dir != part.Path {
			errs = append(errs, store.Once(ctx, dir, func() error { return toolchains.Toolkit(dir, part) }))
		}
	}
	if layout.Wrappers != "" {
		errs = append(errs, store.Once(ctx, layout.Wrappers, func() error {
			script, err := toolchains.Wrap(layout.Wrappers, kit.Compiler, layout.Headers...)
			if err != nil || !layout.Launcher {
				return err
			}
			return launcher.Intercept(script)
		}))
	}
	if len(kit.Missing) > 0 || kit.Python.ABI == "" {
		return errors.Join(errs...)
	}
	return errors.Join(append(errs, store.Once(ctx, layout.Bin, func() error {
		// A link to a virtual environment's Python would not find the environment.
		script := []byte("#!/bin/sh\nexec " + shellquote.Join(layout.Python) + " \"$@\"\n")
		err := errors.Join(store.WriteFile(filepath.Join(layout.Bin, "python"), script, 0o755),
			store.WriteFile(filepath.Join(layout.Bin, "python"+version.Cut(kit.Python.Version, 1)), script, 0o755))
		if s.Machine.OS == "windows" {
			// ./configure asks Bazel for its version, and a Windows Python does not find the shell script that stands in for it.
			err = errors.Join(err, store.WriteFile(filepath.Join(layout.Bin, "bazel.cmd"), []byte("@echo bazel "+kit.Bazel.Version+"\r\n"), 0o755))
		}
		for _, program := range kit.Programs {
			if program.Path != "" {
				err = errors.Join(err, os.Symlink(program.Path, filepath.Join(layout.Bin, string(program.Kind))))
			}
		}
		return err
	}))...)
}
