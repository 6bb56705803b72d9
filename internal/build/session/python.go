package session

import (
	"cmp"
	"context"
	"net/url"
	"path/filepath"
	"slices"

	"github.com/tfwheel/tfwheel/internal/network/fetch"
	"github.com/tfwheel/tfwheel/internal/system/proc"
	"github.com/tfwheel/tfwheel/internal/system/pyenv"
	"github.com/tfwheel/tfwheel/internal/text/redact"
	"github.com/tfwheel/tfwheel/toolchains"
)

// ownIndex is the address under which the relay serves a package index that is a folder.
const ownIndex = "https://index.invalid/"

// PipEnv returns the variables that send pip to the site's index through the relay, which keeps the credentials.
func (s *Session) PipEnv(ctx context.Context, python toolchains.Tool) proc.Env {
	if s.pipIndex == nil {
		index := s.Recipe.Network.PipIndex
		if index == "" && s.Bundle == nil {
			index = pyenv.UserIndex(ctx, python.Path)
		}
		s.Sources.Fetch.Logins = append(s.Sources.Fetch.Logins, index)
		if dir, isFolder := fetch.LocalPath(index); isFolder {
			// pip would read a folder by itself, off the record. The files lie in it or beside it.
			s.Sources.Fetch.Mirrors = append(s.Sources.Fetch.Mirrors, fetch.Mirror{Prefix: ownIndex, URL: fetch.FileURL(filepath.Dir(filepath.Clean(dir)))})
			index = ownIndex + url.PathEscape(filepath.Base(dir))
		}
		s.pipIndex = new(redact.URL(index))
	}
	if *s.pipIndex == "" {
		return s.Relay.Env()
	}
	// rules_python has pip ignore its environment unless told otherwise.
	return s.Relay.Env().With(proc.Env{"PIP_INDEX_URL": *s.pipIndex, "RULES_PYTHON_PIP_ISOLATED": "0"})
}

// Python returns a Python for a purpose other than the build's own, installing the fallback version if none fits.
func (s *Session) Python(ctx context.Context, purpose string, fits func(version string) bool, fallback string) (toolchains.Tool, error) {
	found := s.Find(ctx, toolchains.Python)
	if i := slices.IndexFunc(found, func(t toolchains.Tool) bool {
		return fits(t.Version) && pyenv.CanCreate(t) && !s.DiscardIfDamaged(t)
	}); i >= 0 {
		return found[i], nil
	}
	s.Observer.Say(purpose + " needs Python " + fallback)
	return s.InstallTool(ctx, toolchains.Request{Kind: toolchains.Python, Version: fallback}, nil, nil)
}

// PipIndex returns the index that [Session.PipEnv] has sent pip to, with no credentials, or "" for pip's default.
func (s *Session) PipIndex() string { return *cmp.Or(s.pipIndex, new("")) }
