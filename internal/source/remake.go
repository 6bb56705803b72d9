package source

import (
	"context"
	"errors"
	"io"
	"os"
	"regexp"
	"strings"

	"github.com/tfwheel/tfwheel/internal/proc"
	"github.com/tfwheel/tfwheel/internal/store"
)

var (
	githubArchive = regexp.MustCompile(`^(https://github\.com/[^/]+/([^/]+))/archive/(?:refs/(?:tags|heads)/)?(.+)\.(tar\.gz|zip)$`)
	// Many release files are made by git archive too, with their own name as the top folder.
	githubRelease = regexp.MustCompile(`^(https://github\.com/[^/]+/[^/]+)/releases/download/([^/]+)/(.+)\.(tar\.gz|zip)$`)
	versionTag    = regexp.MustCompile(`^v(\d)`)
)

// Remake writes to path the archive that GitHub would give for an address, from a git mirror of that
// repository. The caller must check its digest: GitHub's way of making them has changed over the years.
func (c Cache) Remake(ctx context.Context, address, path string) error {
	var repository, ref, prefix, format string
	if m := githubArchive.FindStringSubmatch(address); m != nil {
		repository, ref, prefix, format = m[1], m[3], m[2]+"-"+strings.ReplaceAll(versionTag.ReplaceAllString(m[3], "$1"), "/", "-"), m[4]
	} else if m := githubRelease.FindStringSubmatch(address); m != nil {
		repository, ref, prefix, format = m[1], m[2], m[3], m[4]
	}
	if repository == "" || len(c.Fetch.Mirrors.For("", repository)) == 0 {
		return errors.ErrUnsupported
	}
	repo, commit, err := c.findCommit(ctx, repository, ref)
	if err != nil {
		return err
	}
	if hashForm.MatchString(ref) {
		prefix = prefix[:len(prefix)-len(ref)] + commit.Hash.String()
	}
	// A zip holds local times, and GitHub's are Californian.
	env := proc.BaseEnv().With(proc.Env{"TZ": "America/Los_Angeles", "GIT_CONFIG_NOSYSTEM": "1"})
	args := []string{"git", "--git-dir", repo.dir, "-c", "tar.tar.gz.command=gzip -cn", "archive", "--format=" + format, "--prefix=" + prefix + "/", commit.Hash.String()}
	return store.Write(path, 0o644, func(w io.Writer) error {
		return proc.Cmd{Args: args, Dir: os.TempDir(), Env: env, Stdout: w}.Run(ctx)
	})
}
