// Package folder keeps a library in a folder of recordings.
package folder
