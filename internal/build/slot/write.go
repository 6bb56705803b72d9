package slot

import (
	"bytes"
	"context"
	"errors"
	"io/fs"
	"os"
	"path"
	"runtime"
	"slices"
	"sync"
	"syscall"

	"golang.org/x/sync/errgroup"

	"github.com/tfwheel/tfwheel/internal/network/source"
	"github.com/tfwheel/tfwheel/internal/system/store"
	"github.com/tfwheel/tfwheel/internal/text/finding"
)

// writeAll writes the named files, which are sorted, on several cores.
func (s *Slot) writeAll(ctx context.Context, root *os.Root, c Content, want map[string]wanted, names []string) error {
	// Each run has a git of its own, which unpacks again the deltas' bases that another has. So runs are few, and long.
	const shortestRun, mostRuns = 2000, 8
	runs := min(runtime.GOMAXPROCS(0)+1, mostRuns)
	var recording sync.Mutex
	group, ctx := errgroup.WithContext(ctx)
	for run := range slices.Chunk(names, max(shortestRun, len(names)/runs+1)) {
		group.Go(func() error {
			w := &writer{root: root, Content: c}
			defer w.leave()
			write := func(file source.File, content []byte) error {
				record, err := w.write(want[file.Path], content)
				if err == nil {
					record = s.stamp(file.Path, record)
					recording.Lock()
					s.Files[file.Path] = record
					recording.Unlock()
				}
				return err
			}
			var inSource []source.File
			for _, name := range run {
				if file := want[name]; file.inSource {
					inSource = append(inSource, file.File)
				} else if err := write(file.File, nil); err != nil {
					return err
				}
			}
			return source.ReadEach(ctx, c.FS, inSource, write)
		})
	}
	return group.Wait()
}

// writer keeps the last file's folder open, since walking a path safely costs more than writing a small file.
type writer struct {
	Content
	root, folder *os.Root
	folderName   string
}

func (w *writer) leave() {
	if w.folder != nil {
		_ = w.folder.Close()
	}
}

func (w *writer) enter(name string) (err error) {
	if name == w.folderName {
		return nil
	}
	w.leave()
	w.folder, w.folderName = nil, name
	if err = w.root.MkdirAll(name, 0o755); err == nil {
		w.folder, err = w.root.OpenRoot(name)
	}
	return err
}

func (w *writer) write(file wanted, content []byte) (written, error) {
	record, isLink := written{ID: file.ID}, file.Mode&fs.ModeSymlink != 0
	if file.inSource {
		record.SHA256 = store.Digest(content)
	}
	if file.SHA256 != "" && file.SHA256 != record.SHA256 {
		return record, finding.Errorf(finding.SourceModified, "%s changed while the build was starting", file.Path).WithFix("Run the same command again.")
	}
	if file.edit != nil {
		content, isLink = file.edit.After, false
	}
	if ext := path.Ext(file.Path); w.UnixLines && ext != ".bat" && ext != ".cmd" && bytes.IndexByte(content, 0) < 0 {
		content = bytes.ReplaceAll(content, []byte("\r\n"), []byte("\n"))
	}
	mode := fs.FileMode(0o644)
	if file.Mode&0o100 != 0 || (w.Scripts || !file.inSource) && bytes.HasPrefix(content, []byte("#!")) {
		mode = 0o755
	}
	if err := w.enter(path.Dir(file.Path)); err != nil {
		return record, err
	}
	name := path.Base(file.Path)
	create := func() error {
		if isLink {
			return w.folder.Symlink(string(content), name)
		}
		// O_NONBLOCK means nothing to a file, and spares the four calls in which Go would set and clear it.
		out, err := w.folder.OpenFile(name, os.O_WRONLY|os.O_CREATE|os.O_EXCL|syscall.O_NONBLOCK, mode)
		if err != nil {
			return err
		}
		_, err = out.Write(content)
		return errors.Join(err, out.Close())
	}
	if create() == nil {
		return record, nil
	}
	return record, errors.Join(w.folder.RemoveAll(name), create())
}
