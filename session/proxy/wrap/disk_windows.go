package wrap

import (
	"io/fs"
	"os"

	"golang.org/x/sys/windows"
)

func linkCount(file *os.File, _ fs.FileInfo) int {
	var info windows.ByHandleFileInformation
	if err := windows.GetFileInformationByHandle(windows.Handle(file.Fd()), &info); err != nil {
		return 1 // a file system that cannot tell has no hard links
	}
	return int(info.NumberOfLinks)
}

// copyOwner leaves the draft with the access that its folder gives.
func copyOwner(*os.File, fs.FileInfo) error { return nil }
