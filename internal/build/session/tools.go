package session

import (
	"cmp"
	"context"
	"path/filepath"

	"github.com/tfwheel/tfwheel/internal/format/lock"
	"github.com/tfwheel/tfwheel/internal/network/fetch"
	"github.com/tfwheel/tfwheel/internal/system/store"
	"github.com/tfwheel/tfwheel/internal/text/redact"
	"github.com/tfwheel/tfwheel/toolchains"
)

// Find lists the tools of a kind that this machine or the bundle has.
func (s *Session) Find(ctx context.Context, kind toolchains.Kind) []toolchains.Tool {
	if kind == toolchains.Conda && s.Bundle != nil && s.Bundle.Conda != "" {
		return []toolchains.Tool{{Kind: kind, Path: s.Bundle.Conda}}
	}
	return s.Finder.Find(ctx, kind)
}

// InstallTool installs a tool, from the lock's own packages if there is one.
func (s *Session) InstallTool(ctx context.Context, r toolchains.Request, locked *lock.Lock, line func(string)) (tool toolchains.Tool, err error) {
	s.Observer.Say("installing " + r.String())
	installer := toolchains.Installer{
		Dir: s.Finder.Dir, Channel: redact.URL(s.Recipe.Network.CondaChannel), Env: s.Relay.Env(), Line: line,
		Download: func(ctx context.Context, url, sha256 string) (string, error) {
			file, err := s.Sources.Fetch.Get(ctx, fetch.Request{URLs: []string{url}, SHA256: sha256})
			return file.Path, err
		},
	}
	if clients := s.Find(ctx, toolchains.Conda); len(clients) > 0 {
		installer.Conda = clients[0].Path
	}
	var packages []toolchains.Package
	if locked != nil {
		pinned, _ := locked.Tool(r.Kind)
		packages = pinned.Packages
	}
	s.Relay.Expect(nil, nil)
	_, err = s.ThroughRelay(func() error {
		tool, err = installer.Install(ctx, r, packages...)
		return err
	})
	return tool, err
}

// InstalledIn returns the cache's folder that holds a tool which we installed.
func InstalledIn(tool toolchains.Tool) string {
	return cmp.Or(tool.Prefix, filepath.Dir(filepath.Dir(tool.Path)))
}

// DiscardIfDamaged makes a tool that we installed count as missing if it has lost files since.
func (s *Session) DiscardIfDamaged(tool toolchains.Tool) bool {
	dir := InstalledIn(tool)
	if tool.Request == nil || !store.Made(dir) || store.Intact(dir) {
		return false
	}
	s.Observer.Say(tool.Kind.Title() + " in the cache has lost or changed files")
	store.Unfinish(dir)
	return true
}
