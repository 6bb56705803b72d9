package source

import (
	"errors"
	"strings"
	"testing"
)

func TestReadingBlobsEndsWithTheTrueCause(t *testing.T) {
	dir := t.TempDir()
	// The second file is more than the pipe holds, so git is still writing when the reader stops.
	shell(t, dir, "git init -q -b main; printf one > file; head -c 5000000 /dev/zero > large; git add .; git commit -qm one")
	snapshot := opened(t, newCache(t), dir, "main", "one")
	files, err := snapshot.Files()
	check(t, err)
	total := 0
	count := func(_ File, content []byte) error {
		total += len(content)
		return nil
	}
	if err := ReadEach(t.Context(), snapshot.FS, files, count); err != nil || total != 5000003 {
		t.Errorf("read %d bytes; %v", total, err)
	}

	full := errors.New("the disk is full")
	if err := ReadEach(t.Context(), snapshot.FS, files, func(File, []byte) error { return full }); !errors.Is(err, full) {
		t.Errorf("a reader that stops gives %v", err)
	}

	shell(t, dir, `object=.git/objects/$(git rev-parse main:large | sed 's|..|&/|'); chmod u+w $object; truncate -s 2000 $object`)
	err = ReadEach(t.Context(), snapshot.FS, files, count)
	if err == nil || !strings.Contains(err.Error(), "reading large") || !strings.Contains(err.Error(), "fatal:") {
		t.Errorf("a damaged object gives %v", err)
	}
}
