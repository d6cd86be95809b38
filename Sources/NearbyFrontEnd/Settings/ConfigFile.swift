import NearbySystem

/// The `config` file: defaults for long options, as `key = value` lines.
///
/// A key before any section applies to every command whose option has that scope. One under `[nearrecv]` applies to
/// that command alone, and wins. Every line is checked whichever command reads the file, so a mistake shows at once.
struct ConfigFile {
  private var shared: [String: OptionValues] = [:]
  private var sections: [String: OptionValues] = [:]

  /// `path` is only for errors; `home` replaces a leading `~` in paths.
  init(lines: [String], path: String, home: [UInt8]) throws(UsageError) {
    var section: OptionTable?
    for (index, text) in lines.enumerated() {
      do {
        switch try ConfigLine(text) {
        case .blank: break
        case .section(let name): section = try Self.table(named: name)
        case .setting(let key, let value):
          try read(key, value, in: section, home: home, at: "\(path):\(index + 1)")
        }
      } catch {
        throw UsageError("\(path):\(index + 1): \(error.message)")
      }
    }
  }

  func defaults(for table: OptionTable) -> OptionValues {
    sections[table.command, default: OptionValues()].over(shared[table.command, default: OptionValues()])
  }

  private static func table(named name: String) throws(UsageError) -> OptionTable? {
    if let table = OptionTable.all.first(where: { $0.command == name }) { return table }
    if name == "all" { return nil }
    let known = OptionTable.all.map { "[\($0.command)]" }.joined(separator: ", ")
    throw UsageError("unknown section [\(name)]; use \(known) or [all]")
  }

  private mutating func read(
    _ key: String, _ value: String?, in section: OptionTable?, home: [UInt8], at place: String
  ) throws(UsageError) {
    var isKnown = false
    for table in section.map({ [$0] }) ?? OptionTable.all {
      guard let (option, isOpposite) = table.option(named: key) else { continue }
      guard section == nil ? option.scope == .anywhere : option.scope != .commandLine else { continue }
      var values = (section == nil ? shared : sections)[table.command] ?? OptionValues()
      if let kind = option.value {
        guard let value else { throw UsageError("'\(key)' needs a value: \(key) = \(kind.placeholder)") }
        try values.set(option, to: Array(value.utf8), home: BytePath(home)) { "'\($0)'" }
        if kind.isLocalPath, value.hasPrefix("$") {
          values.spoilLast(
            by: UsageError("\(place): '\(key) = \(value)' needs a shell; write ~/ for the home folder"))
        }
      } else {
        try values.set(option, isOn: try Self.isOn(value, key: key) != isOpposite) { "'\($0)'" }
      }
      if section == nil { shared[table.command] = values } else { sections[table.command] = values }
      isKnown = true
    }
    if !isKnown { throw Self.unknown(key, in: section) }
  }

  private static func isOn(_ value: String?, key: String) throws(UsageError) -> Bool {
    switch value?.lowercased() {
    case nil, "true", "yes", "on", "1": return true
    case "false", "no", "off", "0": return false
    case let other?: throw UsageError("'\(key)' needs true or false, not '\(other)'")
    }
  }

  private static func unknown(_ key: String, in section: OptionTable?) -> UsageError {
    let tables = section.map { [$0] } ?? OptionTable.all
    let owner = OptionTable.all.first { $0.option(named: key)?.option.scope ?? .commandLine != .commandLine }
    let isForOneRun = tables.contains { $0.option(named: key)?.option.scope == .commandLine }
    if let owner, !isForOneRun {
      return UsageError("'\(key)' is an option of \(owner.command); move it under [\(owner.command)]")
    }
    if OptionTable.all.contains(where: { $0.option(named: key) != nil }) {
      let place = owner.map { " and under [\($0.command)]" } ?? ""
      return UsageError("'\(key)' works only on the command line\(place)")
    }
    let options = tables.flatMap(\.options).filter { $0.scope != .commandLine }
    let guess = Suggestion.closest(to: key, among: options.map(\.name))
    return UsageError(
      "unknown key '\(key)'; " + (guess.map { "did you mean '\($0)'?" } ?? "see 'man nearby.conf'"))
  }
}
