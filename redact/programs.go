package redact

import "strings"

// A passwordFlag is a short flag that takes a password in some programs, and
// means something else in others.
type passwordFlag struct {
	flag        string
	isGlued     bool // only -pVALUE; after a space comes another argument
	hasUsername bool // the value is user:password, or for Samba user%password
}

const sambaUserFlag = "-U"

// passwordFlagOf returns the flag of a program or subcommand, if it has one.
func passwordFlagOf(word string) (passwordFlag, bool) {
	switch word[strings.LastIndexByte(word, '/')+1:] {
	case "curl":
		return passwordFlag{flag: "-u", hasUsername: true}, true
	case "smbclient":
		return passwordFlag{flag: sambaUserFlag, hasUsername: true}, true
	case "mysql", "mysqldump", "mysqladmin", "mariadb", "mariadb-dump":
		return passwordFlag{flag: "-p", isGlued: true}, true
	case "login", "sshpass", "mongo", "mongosh", "mongodump", "mongorestore":
		return passwordFlag{flag: "-p"}, true
	case "redis-cli":
		return passwordFlag{flag: "-a"}, true
	case "sqlcmd", "zip", "unzip":
		return passwordFlag{flag: "-P"}, true
	case "ldapsearch", "ldapadd", "ldapmodify", "ldapdelete", "ldapwhoami":
		return passwordFlag{flag: "-w"}, true
	}
	return passwordFlag{}, false
}

// matches reports whether word is the flag, without its value.
func (f passwordFlag) matches(word string) bool {
	return word == f.flag && f.flag != "" || f.hasUsername && (word == "--user" || word == "--proxy-user")
}

// takesPassword reports whether the argument after word is a password and nothing else.
func (f passwordFlag) takesPassword(word string) bool {
	return f.matches(word) && !f.isGlued && !f.hasUsername
}

// commandLine finds the password in a printed command whose program is around offset i.
func (s *scanner) commandLine(text string, i int) int {
	start := skipBack(text, i, nameChar, maxNameLength)
	end := skip(window(text, i, maxNameLength), i, nameChar)
	program := text[start:end]
	if !blank.has(at(text, end)) {
		return end
	}
	if program == "htpasswd" {
		return s.htpasswd(text, end)
	}
	if program == "rabbitmqctl" {
		return s.rabbitmqctl(text, end)
	}
	flag, ok := passwordFlagOf(program)
	if !ok {
		return end
	}
	near := window(text, end, 4*maxReach)
	for word, ok := nextWord(near, end); ok; word, ok = nextWord(near, word.end) {
		argument := text[word.start:word.end]
		_, isProgram := passwordFlagOf(argument)
		if isProgram && !followsFlag(text, word.start) {
			return word.start
		}
		switch {
		case flag.matches(argument) && !flag.isGlued:
			if value, ok := nextWord(near, word.end); ok {
				s.flagPassword(text, value, flag)
				return value.end
			}
		case len(argument) > len(flag.flag) && strings.HasPrefix(argument, flag.flag) && (flag.isGlued || flag.hasUsername || program == "sshpass"):
			s.flagPassword(text, span{word.start + len(flag.flag), word.end}, flag)
			return word.end
		}
		end = word.end
	}
	return min(end, start+maxReach)
}

// followsFlag reports whether the word before offset i is a flag, as in mysql -h mysql.
func followsFlag(text string, i int) bool {
	end := skipBack(text, i, blank, maxNameLength)
	return at(text, skipBack(text, end, nameChar, maxNameLength)) == '-'
}

// nextWord returns the next word of a shell command, with its quotes. It fails at the command's end.
func nextWord(text string, from int) (span, bool) {
	start := skip(text, from, blank)
	for at(text, start) == '\\' && newline.has(at(text, start+1)) {
		start = skip(text, start+1, space)
	}
	end := start
	for end < len(text) && !space.has(text[end]) && strings.IndexByte(";|&`", text[end]) < 0 {
		if quote.has(text[end]) {
			closing := closingQuote(text, end)
			if closing == len(text) || end > start+len("-p") && text[end-1] != '=' && text[end-1] != ':' {
				break // the quote is one around the whole command
			}
			end = closing
		}
		end++
	}
	return span{start, end}, end > start
}

// flagPassword reports the value of a passwordFlag.
func (s *scanner) flagPassword(text string, word span, flag passwordFlag) {
	if quote.has(text[word.start]) && word.end-word.start >= 2 {
		word = span{word.start + 1, word.end - 1}
	} else {
		word.end = skipBack(text, word.end, delimiter, word.end-word.start)
	}
	value := text[word.start:word.end]
	if flag.flag == sambaUserFlag {
		_, value, _ = strings.Cut(value, "%")
		word.start = word.end - len(value)
	} else if flag.hasUsername {
		s.userInfo(text, word.start, word.end)
		return
	}
	isPort := len(value) <= 5 && consistsOf(value, digit) || strings.Contains(value, ":") && consistsOf(value, digit|colon)
	if !isPort && at(value, 0) != '-' && !isPlaceholder(value) && !opensPhrase(value) && !isOneOf(value, "password") {
		s.addNamed(text, word.start, word.end, meaning{strong, kindPassword})
	}
}

// htpasswd finds the last argument of htpasswd -b, which is a password.
func (s *scanner) htpasswd(text string, from int) int {
	near := window(text, from, maxReach)
	takesPassword := false
	last := span{from, from}
	for word, ok := nextWord(near, from); ok && text[word.start] != '>'; word, ok = nextWord(near, word.end) {
		takesPassword = takesPassword || text[word.start] == '-' && strings.Contains(text[word.start:word.end], "b")
		last = word
	}
	if takesPassword {
		s.flagPassword(text, last, passwordFlag{})
	}
	return last.end
}

// rabbitmqctl finds the password in a subcommand that takes a user and then a password.
func (s *scanner) rabbitmqctl(text string, from int) int {
	near := window(text, from, maxReach)
	subcommand, _ := nextWord(near, from)
	if !isOneOf(text[subcommand.start:subcommand.end], "add_user", "change_password", "authenticate_user") {
		return from
	}
	user, _ := nextWord(near, subcommand.end)
	password, ok := nextWord(near, user.end)
	if !ok {
		return from
	}
	s.flagPassword(text, password, passwordFlag{})
	return password.end
}

// pipedPassword finds the X in echo X | docker login --password-stdin, and in
// echo user:X | chpasswd. n is the word that says so.
func (s *scanner) pipedPassword(text string, n name) {
	start := lineStart(text, n.start, maxReach)
	line := text[:n.start]
	echo := strings.Index(line[start:], "echo ")
	if echo < 0 {
		return
	}
	word, ok := nextWord(line, start+echo+len("echo"))
	if ok && text[word.start:word.end] == "-n" {
		word, ok = nextWord(line, word.end)
	}
	if ok && at(line, skip(line, word.end, blank)) == '|' {
		s.flagPassword(text, word, passwordFlag{hasUsername: n.text == "chpasswd"})
	}
}

// loginCall finds the password in a call that takes it by position, after a user's
// name: getConnection(url, "bob", "…"). The arguments begin at from.
func (s *scanner) loginCall(text string, from int) int {
	line := text[:lineEnd(text, from, maxReach)]
	followsString := false
	for i := skip(line, from, blank); i < len(line); {
		end := skip(line, i, nameChar)
		isString := quote.has(line[i])
		if isString {
			closing := closingQuote(line, i)
			if followsString && isPositionalPassword(line[i+1:closing]) {
				s.addNamed(text, i+1, closing, meaning{vague, kindPassword})
			}
			end = closing + 1
		}
		if at(line, end) != ',' {
			return min(end, len(line))
		}
		followsString = isString
		i = skip(line, end+1, blank)
	}
	return len(line)
}

// isPositionalPassword tells a password from the hosts, addresses and databases that such calls take too.
func isPositionalPassword(value string) bool {
	isNameOrAddress := consistsOf(value, lower|digit|hyphen|underscore|dot|colon) || strings.ContainsAny(value, "=(")
	return isChosenPassword(value) && !isTemplate(value) && !isNameOrAddress
}
