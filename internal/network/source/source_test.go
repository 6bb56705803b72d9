package source

import (
	"io/fs"
	"path/filepath"
	"strings"
	"testing"

	"github.com/tfwheel/tfwheel/internal/text/finding"
)

func TestAFolderIsReadAsItIsAndNeverWrittenTo(t *testing.T) {
	s, c := newSite(t), newCache(t)
	dir := s.path("tf")
	head := shell(t, dir, "printf uncommitted > file; mkdir dist; touch dist/old.whl new; ln -s /nowhere bazel-out; git rev-parse HEAD")
	const listing = "ls -lRa --full-time ."
	before := shell(t, dir, listing)

	snapshot := opened(t, c, dir, "", "uncommitted")
	files, err := snapshot.Files(filepath.Join(dir, "dist"))
	if err != nil || snapshot.Commit != head || len(files) != 2 || files[0].Path != "file" || files[1].Path != "new" {
		t.Errorf("got %s with %v, %v", snapshot.Commit, files, err)
	}
	if listed, err := fs.ReadDir(snapshot.Only(files[:1]), "."); err != nil || len(listed) != 1 {
		t.Errorf("Only lists %v, %v", listed, err)
	}
	opened(t, c, dir, "v1.0", "one")
	if after := shell(t, dir, listing); after != before {
		t.Errorf("before:\n%s\nafter:\n%s", before, after)
	}
}

func TestArchivesAndPlainFolders(t *testing.T) {
	s, c := newSite(t), newCache(t)
	shell(t, s.path("tf"), "git archive --prefix=tf-1.0/ -o ../tf.tar.gz v1.0; git archive -o ../tf.zip main; cd ..; tar xf tf.tar.gz")
	opened(t, c, s.path("tf.tar.gz"), "", "one")
	opened(t, c, s.path("tf.zip"), "", "three")
	for _, location := range []string{s.path("tf-1.0"), s.path("tf.tar.gz")} {
		if f := opened(t, c, location, "main", "one").Findings; len(f) != 1 || f.Failed() || !strings.Contains(f[0].Message, "not at main") {
			t.Errorf("a ref that %s cannot have gives %v", location, f)
		}
	}
	if _, err := c.Open(t.Context(), s.path("absent"), ""); !finding.From(err).Has(finding.SourceUnavailable) {
		t.Errorf("an absent source gives %v", err)
	}
}

func TestIdentityHasNoSecretAndOneSpelling(t *testing.T) {
	if got := Identity("https://me:secret@example.com/tf.git/"); got != "https://example.com/tf" {
		t.Error(got)
	}
}
