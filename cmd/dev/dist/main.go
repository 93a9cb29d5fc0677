// Command dist packs each folder of built programs in DIR into an archive, with
// the further files, and writes DIR/SHA256SUMS. The same files give the same bytes.
//
//	dist DIR [FILE…]
package main

import (
	"archive/tar"
	"archive/zip"
	"bytes"
	"compress/gzip"
	"crypto/sha256"
	"errors"
	"fmt"
	"io/fs"
	"log"
	"os"
	"path"
	"path/filepath"
	"strings"
	"time"
)

type member struct {
	name    string
	mode    fs.FileMode
	content []byte
}

// stamp is the time of every member: the first that zip can hold.
var stamp = time.Date(1980, 1, 1, 0, 0, 0, 0, time.UTC)

func main() {
	log.SetFlags(0)
	if len(os.Args) < 2 {
		log.Fatal("usage: dist DIR [FILE…]")
	}
	if err := packAll(os.Args[1], os.Args[2:]); err != nil {
		log.Fatal(err)
	}
}

func packAll(dir string, further []string) error {
	programs, err := filepath.Glob(filepath.Join(dir, "*", "*"))
	if err != nil {
		return err
	}
	var sums []byte
	for _, program := range programs {
		folder := filepath.Base(filepath.Dir(program))
		members := []member{{name: path.Join(folder, filepath.Base(program)), mode: 0o755}}
		for _, name := range further {
			members = append(members, member{name: path.Join(folder, filepath.ToSlash(name)), mode: 0o644})
		}
		for i, source := range append([]string{program}, further...) {
			members[i].content, err = os.ReadFile(source)
			if err != nil {
				return err
			}
		}
		name, pack := folder+".tar.gz", packTar
		if strings.HasSuffix(program, ".exe") {
			name, pack = folder+".zip", packZip
		}
		var archive bytes.Buffer
		if err := pack(&archive, members); err != nil {
			return err
		}
		if err := errors.Join(os.WriteFile(filepath.Join(dir, name), archive.Bytes(), 0o644), os.RemoveAll(filepath.Dir(program))); err != nil {
			return err
		}
		sums = fmt.Appendf(sums, "%x  %s\n", sha256.Sum256(archive.Bytes()), name)
	}
	fmt.Printf("%s", sums)
	return os.WriteFile(filepath.Join(dir, "SHA256SUMS"), sums, 0o644)
}

func packTar(out *bytes.Buffer, members []member) error {
	zipped := gzip.NewWriter(out)
	archive := tar.NewWriter(zipped)
	for _, m := range members {
		if err := archive.WriteHeader(&tar.Header{Name: m.name, Mode: int64(m.mode), Size: int64(len(m.content)), ModTime: stamp}); err != nil {
			return err
		}
		if _, err := archive.Write(m.content); err != nil {
			return err
		}
	}
	return errors.Join(archive.Close(), zipped.Close())
}

func packZip(out *bytes.Buffer, members []member) error {
	archive := zip.NewWriter(out)
	for _, m := range members {
		header := &zip.FileHeader{Name: m.name, Method: zip.Deflate, Modified: stamp}
		header.SetMode(m.mode)
		file, err := archive.CreateHeader(header)
		if err != nil {
			return err
		}
		if _, err := file.Write(m.content); err != nil {
			return err
		}
	}
	return archive.Close()
}
