package tui

import (
	"fmt"
	"strconv"
)

// counter is a screen with a number of things that wait for the person.
type counter interface{ waiting() int }

// shortcut is a screen whose place varies, and so has a letter for its key.
type shortcut interface{ key() string }

func (a *app) tabKey(tab int) string {
	if s, ok := a.current.screens[tab].(shortcut); ok {
		return s.key()
	}
	return strconv.Itoa((tab + 1) % 10)
}

// tabBar makes the tabs fit: first by narrower gaps, then by a second line, and then by shortening the other tabs' names.
func (a *app) tabBar() []string {
	const roomyHeight = 16
	lines := a.tabs(2, allTheWay)
	most := 1
	if a.height >= roomyHeight {
		most = 2
	}
	if len(lines) > 1 {
		lines = a.tabs(1, allTheWay)
	}
	for letters := 8; len(lines) > most && letters >= 0; letters-- {
		lines = a.tabs(1, letters)
	}
	return lines[:min(len(lines), most)]
}

// tabs lays the tabs out in as many lines as they take. The selected one's padding lies in the gaps.
func (a *app) tabs(gap, letters int) []string {
	lines := []string{""}
	x := 1
	a.drawnTabs = nil
	for i, s := range a.current.screens {
		key := a.tabKey(i) + ":"
		name := s.title()
		t := plain
		if i != a.tab {
			name = name[:min(len(name), letters)]
		}
		c, ok := s.(counter)
		if ok && c.waiting() > 0 {
			name = fmt.Sprintf("%s(%d)", name, c.waiting())
			t = notable
		}
		width := len(key + name)
		if x+width >= a.width {
			lines = append(lines, "")
			x = 1
		}
		line := &lines[len(lines)-1]
		if i == a.tab {
			*line = fit(*line, x-1) + selected.paint(" "+key+name+" ")
		} else {
			*line = fit(*line, x) + faint.paint(key) + t.paint(name)
		}
		a.drawnTabs = append(a.drawnTabs, rect{x, tabsRow + len(lines) - 1, width + gap, 1})
		x += width + gap
	}
	return lines
}
