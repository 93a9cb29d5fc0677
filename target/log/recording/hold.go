package recording

import "os"

// Hold opens or creates the copy of a recording that is being made elsewhere, to add to it.
// Until the file is closed, readers take it for one that is being written.
func Hold(path string) (*os.File, error) {
	file, err := openFile(path, os.O_RDWR|os.O_CREATE|os.O_APPEND)
	if err != nil {
		return nil, cannotCreate(path, err)
	}
	_ = lock(file) // as in newFile
	return file, nil
}
