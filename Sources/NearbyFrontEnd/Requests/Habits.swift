import NearbySystem

extension OptionTable {
  /// Options of rsync and scp that ask for what happens anyway.
  private static let needless: Set<String> = [
    "-r", "-p", "-P", "-z", "--recursive", "--perms", "--times", "--links", "--partial", "--progress",
    "--human-readable",
  ]
  /// What we call the others, the best first, after the spellings that rsync has for it.
  private static let renamed: [(theirs: [String], ours: [String])] = [
    (
      ["--delete", "--del", "--delete-before", "--delete-during", "--delete-delay", "--delete-after"],
      ["--mirror"]
    ),
    (["--remove-source-files", "--remove-sent-files"], ["--remove-source"]),
    (["--bwlimit"], ["--limit SIZE"]), (["--contimeout"], ["--wait TIME"]),
    (["-c", "-I", "--ignore-times"], ["--checksum"]), (["-b", "--backup-dir"], ["--backup"]),
    (["-H", "-A", "-X", "--hard-links", "--acls", "--xattrs"], ["--archive"]),
    (["--copy-links"], ["--follow-links"]), (["--from0"], ["--null"]), (["--mkpath"], ["--into FOLDER"]),
    (["--include"], ["--exclude '!PATTERN'"]), (["-f", "--filter"], ["--exclude PATTERN"]),
    (["--ignore-existing"], ["--on-conflict skip"]), (["-i", "--itemize-changes"], ["--verbose"]),
    (["--compress-choice", "--zc"], ["--compress"]), (["--list-only"], ["--dry-run", "--list"]),
  ]

  private var copiesFiles: Bool { [Self.nearsend.command, Self.nearget.command].contains(command) }

  /// Whether `word` is let pass. `earlier` has the letters before it in a bundle such as `-rlt` or `-avh`, where
  /// rsync's links, times and readable sizes are meant, and not a list, a receiver or help.
  package func ignores(_ word: String, after earlier: [String] = []) -> Bool {
    let isRsyncs =
      word == "-h"
      ? !earlier.isEmpty : ["-l", "-t"].contains(word) && !Self.needless.isDisjoint(with: earlier)
    return copiesFiles && (isRsyncs || Self.needless.contains(word))
  }

  /// What to write here for `word`, an option of rsync's.
  package func ownName(forRsyncs word: String) -> String? {
    guard copiesFiles else { return nil }
    return Self.renamed.first { $0.theirs.contains(word) }?.ours.first {
      option(named: String($0.dropFirst(2).prefix { $0 != " " })) != nil
    }
  }
}

/// An operand as scp and rsync write a place on another machine: `[USER@]PEER:PATH`.
struct RemoteOperand: Equatable {
  let peer: [UInt8]
  /// From the other end's own folder. Empty for that folder itself.
  let path: [UInt8]

  /// Nil for a URL, and where a slash comes before the colon.
  init?(_ word: [UInt8]) {
    let bracket = word.firstIndex(of: UInt8(ascii: "]")).flatMap { end in
      word[..<end].split(separator: UInt8(ascii: "@")).last?.first == UInt8(ascii: "[") ? end : nil
    }
    guard let colon = word[(bracket ?? 0)...].firstIndex(of: UInt8(ascii: ":")),
      !word[..<colon].contains(BytePath.separator), !word[colon...].starts(with: "://".utf8),
      let host = word[..<colon].split(separator: UInt8(ascii: "@")).last
    else { return nil }
    let rest = Array(word[(colon + 1)...])
    // Digits alone are a port, as in `--to`.
    let isPort =
      UInt16(String(decoding: rest, as: UTF8.self)) != nil && (bracket != nil || host.contains(0x2E))
    peer = Array(isPort ? word[host.startIndex...] : bracket == nil ? host : host.dropFirst().dropLast())
    let names = BytePath(rest).components.drop { $0 == "~" }.filter { $0 != "." }
    path = isPort ? [] : Array(names.map(\.bytes).joined(separator: [BytePath.separator]))
  }
}

/// Operands in scp's and rsync's manner would mean something else here, so they are refused with what was meant.
extension OptionValues {
  func refuseRemoteOperandsOfSend() throws(UsageError) {
    guard operands.count > 1, !has(.share), !has(.webDownloads), !has(.all), let last = operands.last else {
      return
    }
    var meant = self
    meant.operands.removeLast()
    if let place = remote(last, at: .to), Self.kind(of: last) == nil {
      let into: [(Option, [UInt8])] = place.path.isEmpty ? [] : [(.into, place.path)]
      let line = meant.commandLine(
        of: .nearsend, adding: [(.to, place.peer)] + into, without: [.to] + into.map(\.0))
      throw UsageError("the receiver goes after --to, and a folder below its own after --into; run: \(line)")
    }
    let places = meant.operands.compactMap { Self.kind(of: $0) == nil ? remote($0, at: .to) : nil }
    guard places.count == meant.operands.count, Self.kind(of: last) == .folder else { return }
    meant = OptionValues()
    meant.operands = operands
    try meant.refuseRemoteOperandsOfFetch()
  }

  func refuseRemoteOperandsOfFetch() throws(UsageError) {
    guard let first = operands.first, let last = operands.last else { return }
    var (meant, added): (OptionValues, [(Option, [UInt8])]) = (self, [])
    let place = remote(first, at: .sharer)
    let isHere = BytePath(last).components.allSatisfy { $0 == "." } && !BytePath(last).isAbsolute
    let leadsOut = BytePath(last).isAbsolute || BytePath(last).components.contains("..")
    let endsInFolder =
      place == nil ? isHere || leadsOut && Self.kind(of: last) == .folder : remote(last, at: .sharer) == nil
    if operands.count > 1, !last.isEmpty, endsInFolder {
      meant.operands.removeLast()
      if !isHere || has(.fetchFolder) && !withoutDefaults.has(.fetchFolder) { added = [(.fetchFolder, last)] }
    } else if place == nil {
      return
    }
    if let place {
      added.insert((.sharer, place.peer), at: 0)
      let paths = meant.operands.map { word in
        RemoteOperand(word).flatMap { $0.peer == place.peer ? $0.path : nil } ?? word
      }
      meant.operands = paths.contains([]) ? [] : paths
    }
    let problem =
      place == nil
      ? "each PATH is fetched, and the place to save goes after --dir" : "the sharer goes after --from"
    throw UsageError(
      "\(problem); run: \(meant.commandLine(of: .nearget, adding: added, without: added.map(\.0)))")
  }

  func refuseRemoteOperandOfUndo() throws(UsageError) {
    guard operands.count == 2, let place = remote(operands[1], at: .undoFrom) else { return }
    var meant = self
    meant.operands = [operands[0]] + (place.path.isEmpty ? [] : [place.path])
    let line = meant.commandLine(of: .nearpeer, adding: [(.undoFrom, place.peer)], without: [.undoFrom])
    throw UsageError("the receiver goes after --from, or write ./ before a name with a colon; run: \(line)")
  }

  /// Nil where `option` was typed for another peer: the word is then a name that has a colon.
  private func remote(_ word: [UInt8], at option: Option) -> RemoteOperand? {
    let typed = withoutDefaults.allBytes(option)
    return RemoteOperand(word).flatMap { typed.isEmpty || typed == [$0.peer] ? $0 : nil }
  }

  static func kind(of operand: [UInt8]) -> FileStatus.Kind? {
    try? Folder.current.status(of: BytePath(operand), followingLink: true)?.kind
  }
}
