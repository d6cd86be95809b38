import NearbyFrontEnd

/// A shell for which a completion script can be made from an option table.
enum Shell: String {
  case bash, zsh, fish

  func completionScript(for table: OptionTable) -> String {
    switch self {
    case .bash: BashCompletion.script(for: table)
    case .zsh: ZshCompletion.script(for: table)
    case .fish: FishCompletion.script(for: table)
    }
  }
}

/// Where a shell finds the candidates for a value.
private enum Candidates {
  case none, files, folders
  case words([String])
  /// Each line that a command prints. Lines may come from a peer, so no script evaluates them.
  case lines(of: String)
  /// The same for `nearget --complete`, which reads the command line. No space follows a folder.
  case sharedPaths

  init(_ value: Option.Value) {
    switch value {
    case .file: self = .files
    case .folder: self = .folders
    case .sharedPath: self = .sharedPaths
    case .choice(let words): self = .words(words)
    case .peer: self = .lines(of: "nearpeer names 2>/dev/null")
    case .interface: self = .lines(of: "command ls /sys/class/net")
    case .text, .deviceID, .deviceName, .size, .time, .lifetime, .port, .count, .countOrAll: self = .none
    }
  }
}

private enum BashCompletion {
  static func script(for table: OptionTable) -> String {
    let cases = table.options.compactMap { option in
      option.value.map { value in
        let short = option.letter.map { " | -\($0)" } ?? ""
        return "    --\(option.name)\(short)) \(action(Candidates(value), table)); return ;;"
      }
    }
    var operand = action(Candidates(table.operandValue), table)
    if !table.subcommands.isEmpty {
      let taking = table.subcommands.filter { !$0.operand.isEmpty && $0.words == nil && !$0.takesPath }.map(
        \.name
      ).joined(
        separator: " | ")
      let names = action(.words(table.subcommands.map(\.name)), table)
      let others = table.subcommands.compactMap { subcommand in
        (subcommand.takesPath ? .files : subcommand.words.map(Candidates.words)).map {
          "\(subcommand.name)) \(action($0, table)) ;; "
        }
      }
      operand = "case $previous in \(taking)) \(operand) ;; \(others.joined())*) \(names) ;; esac"
    }
    return """
      # shellcheck shell=bash
      _\(table.command)_lines() {
        local line quoted typed=${1//[\\\\\\"\\']/}
        while IFS= read -r line; do
          printf -v quoted %q "$line"
          [[ ${line,,} != "${typed,,}"* ]] || COMPREPLY+=("$quoted")
        done
      }

      _\(table.command)() {
        local word=${COMP_WORDS[COMP_CWORD]} previous=${COMP_WORDS[COMP_CWORD - 1]}
        COMPREPLY=()
        if [[ $word == = ]]; then
          word=
        elif [[ $previous == = ]]; then
          previous=${COMP_WORDS[COMP_CWORD - 2]}
        fi
        case $previous in
      \(cases.joined(separator: "\n"))
        esac
        if [[ $word == -* ]]; then
          \(action(.words(table.options.map { "--" + $0.name }), table))
        else
          \(operand)
        fi
      }
      complete -F _\(table.command) \(table.command)
      """
  }

  private static func action(_ candidates: Candidates, _ table: OptionTable) -> String {
    switch candidates {
    case .none: ":"
    case .files: "compopt -o default"
    case .folders: "compopt -o dirnames"
    case .words(let words):
      "mapfile -t COMPREPLY < <(compgen -W '\(words.joined(separator: " "))' -- \"$word\")"
    case .lines(let command): "_\(table.command)_lines \"$word\" < <(\(command))"
    case .sharedPaths:
      "_\(table.command)_lines '' < <(nearget --complete \"${COMP_LINE:0:COMP_POINT}\" 2>/dev/null); "
        + "[[ ${COMPREPLY[0]-} != */ ]] || compopt -o nospace"
    }
  }
}

private enum ZshCompletion {
  static func script(for table: OptionTable) -> String {
    var specifications = table.options.flatMap { option in
      let names = ["--" + option.name + (option.value == nil ? "" : "=")]
      let letters = option.letter.map { ["-\($0)" + (option.value == nil ? "" : "+")] } ?? []
      let repeats = option.repetition == .replaces ? "" : "*"
      let value = option.value.map { ":\($0.placeholder):\(action(Candidates($0)))" } ?? ""
      return (names + letters).map { "\(repeats)\($0)[\(escaped(option.help))]\(value)" }
    }
    if !table.subcommands.isEmpty {
      specifications.append("1:command:" + action(.words(table.subcommands.map(\.name))))
    }
    var operand = action(Candidates(table.operandValue))
    if case let names = table.subcommands.filter(\.takesPath).map(\.name), !names.isEmpty {
      operand = "{if [[ $line[1] == (\(names.joined(separator: "|"))) ]]; then _files; else \(operand); fi}"
    }
    specifications.append("*:operand:" + operand)
    let lines = specifications.map { "  " + shellQuoted($0) }.joined(separator: " \\\n")
    return "#compdef \(table.command)\n_arguments -s -S \\\n" + lines
  }

  private static func escaped(_ help: String) -> String {
    help.map { "[]:\\".contains($0) ? "\\\($0)" : String($0) }.joined()
  }

  private static func action(_ candidates: Candidates) -> String {
    switch candidates {
    case .none: " "
    case .files: "_files"
    case .folders: "_files -/"
    case .words(let words): "(\(words.joined(separator: " ")))"
    case .lines(let command): "{compadd -- ${(f)\"$(\(command))\"}}"
    case .sharedPaths:
      "{local -a found; found=(${(f)\"$(nearget --complete \"$LBUFFER\" 2>/dev/null)\"}); "
        + "compadd -S \"\" -- ${(M)found:#*/}; compadd -- ${found:#*/}}"
    }
  }
}

private enum FishCompletion {
  static func script(for table: OptionTable) -> String {
    let start = "complete -c \(table.command)"
    var lines = table.options.map { option in
      let short = option.letter.map { " -s \($0)" } ?? ""
      let value = option.value.map { " -r" + action(Candidates($0)) } ?? ""
      return "\(start)\(short) -l \(option.name)\(value) -d \(shellQuoted(option.help))"
    }
    for subcommand in table.subcommands {
      lines.append(
        "\(start) -f -n __fish_use_subcommand -a \(subcommand.name) -d \(shellQuoted(subcommand.help))")
      if subcommand.takesPath {
        lines.append("\(start) -F -n '__fish_seen_subcommand_from \(subcommand.name)'")
      }
    }
    let condition = table.subcommands.isEmpty ? "" : " -n 'not __fish_use_subcommand'"
    return (lines + [start + condition + action(Candidates(table.operandValue))]).joined(separator: "\n")
  }

  private static func action(_ candidates: Candidates) -> String {
    switch candidates {
    case .none: " -f"
    case .files: " -F"
    case .folders: " -f -a '(__fish_complete_directories)'"
    case .words(let words): " -f -a '\(words.joined(separator: " "))'"
    case .lines(let command): " -f -a '(\(command))'"
    case .sharedPaths: " -f -a '(nearget --complete (commandline -cp) 2>/dev/null)'"
    }
  }
}
