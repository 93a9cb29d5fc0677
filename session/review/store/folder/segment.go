package folder

import (
	"encoding/binary"
	"errors"
	"maps"
	"slices"
	"strings"

	"mcpg/session/review/search"
)

// The index keeps words in segments, one for each batch of files. A segment is its terms in
// order, cut into blocks. In a block, each term is followed by its postings, and each of those
// two by its length. A posting is a file's row, as the step from the row before, and a level.
//
// SQLite's FTS5 does the same job, but took half of the time of a first index.

const (
	blockBytes = 3500 // so that most blocks fit a page
	levelBits  = 3
)

var errBadBlock = errors.New("a block of words is damaged")

// segment is one that is being built.
type segment map[string]*postingList

type postingList struct {
	encoded []byte
	lastRow int64
}

func (s segment) add(term string, row int64, level int) {
	list := s[term]
	if list == nil {
		list = &postingList{}
		s[strings.Clone(term)] = list
	}
	list.encoded = binary.AppendVarint(list.encoded, (row-list.lastRow)<<levelBits|int64(level))
	list.lastRow = row
}

// segmentOf gathers the words of files that have their rows.
func segmentOf(batch []reading) segment {
	whole := segment{}
	for i := range search.PartCount {
		part := segment{}
		for r := range batch {
			part.addFile(batch[r].row, batch[r].words[i])
		}
		maps.Copy(whole, part)
	}
	return whole
}

// addFile takes one of a file's search.Parts.
func (s segment) addFile(row int64, words string) {
	for words != "" {
		end := strings.IndexByte(words, '#')
		s.add(words[:end], row, int(words[end+1]-'0'))
		words = words[end+len("#0"):]
	}
}

// block is a run of a segment's terms, up to and including last.
type block struct {
	last    string
	encoded []byte
}

func (s segment) blocks() (blocks []block) {
	var encoded []byte
	terms := slices.Sorted(maps.Keys(s))
	for i, term := range terms {
		encoded = binary.AppendUvarint(encoded, uint64(len(term)))
		encoded = append(encoded, term...)
		encoded = binary.AppendUvarint(encoded, uint64(len(s[term].encoded)))
		encoded = append(encoded, s[term].encoded...)
		if len(encoded) >= blockBytes || i == len(terms)-1 {
			blocks = append(blocks, block{term, encoded})
			encoded = make([]byte, 0, blockBytes+blockBytes/4)
		}
	}
	return blocks
}

// termRange is the terms from first to last, both included.
type termRange struct{ first, last string }

// rangeOf takes a term, which is the start of any if it ends in *.
func rangeOf(term string) termRange {
	first, last := search.TermRange(term)
	return termRange{first, last}
}

// readBlock visits the postings of some of a block's terms.
func readBlock(encoded []byte, wanted termRange, visit func(term string, row int64, level int)) error {
	for len(encoded) > 0 {
		term, rest, termOK := cutField(encoded)
		list, rest, listOK := cutField(rest)
		if !termOK || !listOK {
			return errBadBlock
		}
		encoded = rest
		if string(term) < wanted.first || string(term) > wanted.last {
			continue
		}
		name := string(term)
		var row int64
		for len(list) > 0 {
			posting, size := binary.Varint(list)
			if size <= 0 {
				return errBadBlock
			}
			list = list[size:]
			row += posting >> levelBits
			visit(name, row, int(posting&(1<<levelBits-1)))
		}
	}
	return nil
}

// cutField takes a length, and that many bytes, from the start of a block.
func cutField(encoded []byte) (field, rest []byte, ok bool) {
	length, size := binary.Uvarint(encoded)
	if size <= 0 || length > uint64(len(encoded)-size) {
		return nil, nil, false
	}
	return encoded[size:][:length], encoded[size:][length:], true
}
