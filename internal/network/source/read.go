package source

import (
	"bufio"
	"cmp"
	"context"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"github.com/tfwheel/tfwheel/internal/system/proc"
)

// ReadEach hands each file's content, or link's target, to a function that must not keep it, in no set order.
// Unlike a repository's FS, it may run in several goroutines at once.
func ReadEach(ctx context.Context, fsys fs.FS, files []File, each func(File, []byte) error) error {
	stored := map[*repository][]File{}
	for _, file := range files {
		if file.blob != nil {
			stored[file.blob.repository] = append(stored[file.blob.repository], file)
			continue
		}
		content, err := readPlain(fsys, file)
		if err = cmp.Or(context.Cause(ctx), err); err != nil {
			return err
		}
		if err := each(file, content); err != nil {
			return err
		}
	}
	for repo, files := range stored {
		if err := repo.readBlobs(ctx, files, each); err != nil {
			return err
		}
	}
	return nil
}

func readPlain(fsys fs.FS, file File) ([]byte, error) {
	if file.Mode&fs.ModeSymlink == 0 {
		return fs.ReadFile(fsys, file.Path)
	}
	target, err := fs.ReadLink(fsys, file.Path)
	return []byte(target), err
}

// readBlobs asks git, which unpacks a tree three times as fast as go-git.
func (r *repository) readBlobs(ctx context.Context, files []File, each func(File, []byte) error) error {
	var hashes strings.Builder
	for _, file := range files {
		hashes.WriteString(file.blob.Hash.String() + "\n")
	}
	gitDir := r.dir
	if !isBare(gitDir) {
		gitDir = filepath.Join(gitDir, ".git")
	}
	// Given a file, git writes to it directly, and no goroutine copies the whole tree in between.
	answers, toAnswers, err := os.Pipe()
	if err != nil {
		return err
	}
	widen(toAnswers)
	ended := make(chan error, 1)
	go func() {
		args := []string{"git", "--no-replace-objects", "--git-dir", gitDir, "cat-file", "--batch=%(objectsize)", "--buffer"}
		ended <- proc.Cmd{Args: args, Stdin: strings.NewReader(hashes.String()), Stdout: toAnswers}.Run(ctx)
		_ = toAnswers.Close()
	}()
	// Closing the pipe ends a git that has more to say.
	finish := sync.OnceValue(func() error {
		_ = answers.Close()
		return <-ended
	})
	defer func() { _ = finish() }()
	buffered := bufio.NewReaderSize(answers, 1<<20)
	var content []byte
	for _, file := range files {
		var size int
		_, err := fmt.Fscanln(buffered, &size)
		// A line break follows the content.
		content = slices.Grow(content[:0], size+1)[:size+1]
		if err == nil {
			_, err = io.ReadFull(buffered, content)
		}
		if err != nil {
			return fmt.Errorf("reading %s from %s: %w", file.Path, r.dir, cmp.Or(finish(), err))
		}
		if err := each(file, content[:size]); err != nil {
			return err
		}
	}
	return finish()
}
