package import NearbySystem

/// The checked options and operands of one run.
///
/// Values stay bytes, because paths and patterns need not be UTF-8. Each was checked against its option's
/// kind on the way in, so the typed accessors return nil only for an option that was not given.
package struct OptionValues: Sendable {
  private struct Entry: Sendable {
    let option: Option
    /// Empty for a switch.
    let bytes: [UInt8]
    let isOn: Bool
    var fault: UsageError?
    var nextWord: [UInt8]?
  }

  private var entries: [Entry] = []
  /// How many of the first entries are defaults.
  private var defaultCount: Int = 0
  package var operands: [[UInt8]] = []

  package init() {}

  /// Records a switch. `spelling` turns a long name into the form that an error should show.
  package mutating func set(_ option: Option, isOn: Bool, spelling: (String) -> String) throws(UsageError) {
    if isOn, let rival = entries.first(where: { has($0.option) && $0.option.contradicts(option) }) {
      throw UsageError("\(spelling(rival.option.name)) and \(spelling(option.name)) cannot be used together")
    }
    entries.append(Entry(option: option, bytes: [], isOn: isOn))
  }

  /// Records a value, after checking it. `home` replaces a path's leading `~`, which a shell leaves in `--dir=~/in`.
  package mutating func set(
    _ option: Option, to written: [UInt8], home: BytePath? = CurrentProcess.homeFolder,
    spelling: (String) -> String
  ) throws(UsageError) {
    let bytes = option.value?.isLocalPath == true ? BytePath(written).expandingHome(to: home).bytes : written
    let text = String(decoding: bytes, as: UTF8.self)
    if let expectation = option.value?.expectation(unmetBy: text) {
      throw UsageError("\(spelling(option.name)) needs \(expectation), not '\(text)'")
    }
    try set(option, isOn: true, spelling: spelling)
    entries[entries.count - 1] = Entry(option: option, bytes: bytes, isOn: true)
  }

  /// Notes that the last value is of no use, which matters only to a command that would use it.
  mutating func spoilLast(by fault: UsageError) { entries[entries.count - 1].fault = fault }

  /// Notes what follows the last value, where that was a word of its own, which a shell may have made several.
  package mutating func followLast(by word: [UInt8]?) { entries[entries.count - 1].nextWord = word }

  /// The values of `option` that an operand follows at once, each with that operand.
  func valuesBeforeOperands(of option: Option) -> [(value: [UInt8], operand: [UInt8])] {
    entries.filter { $0.option.name == option.name }.compactMap { entry in
      operands.first { $0 == entry.nextWord }.map { (entry.bytes, $0) }
    }
  }

  /// Throws the fault of any value that counts.
  func checkFaults() throws(UsageError) {
    for entry in entries where entry.option.name != Option.dir.name || operands.isEmpty {
      let counts = entry.option.repetition != .replaces || bytes(entry.option) == entry.bytes
      if counts, let fault = entry.fault { throw fault }
    }
  }

  /// These values, with `defaults` filling in whatever they neither give nor contradict.
  func over(_ defaults: OptionValues) -> OptionValues {
    var merged = self
    let kept = defaults.entries.filter { fallback in
      !entries.contains { entry in
        entry.option.name == fallback.option.name
          ? entry.option.repetition != .accumulates : entry.isOn && entry.option.contradicts(fallback.option)
      }
    }
    merged.entries = kept + entries
    merged.defaultCount += kept.count
    return merged
  }

  /// Only the values of these options.
  func keeping(_ options: [Option]) -> OptionValues {
    var kept = OptionValues()
    kept.entries = entries.filter { entry in options.contains { $0.name == entry.option.name } }
    return kept
  }

  /// What the command line itself gave.
  var withoutDefaults: OptionValues {
    var own = self
    (own.entries, own.defaultCount) = (Array(entries.dropFirst(defaultCount)), 0)
    return own
  }

  /// A line for a shell that gives the `added` options, and then what was typed but for the `dropped` ones.
  func commandLine(
    of table: OptionTable, adding added: [(Option, [UInt8])] = [], without dropped: [Option] = []
  )
    -> String
  {
    let words =
      added.flatMap { [Array("--\($0.name)".utf8)] + ($0.value == nil ? [] : [$1]) }
      + typedWords(without: dropped.map(\.name)) { $1 }
    let needsDashes = operands.contains { $0.count > 1 && $0[0] == UInt8(ascii: "-") }
    let arguments = words + (needsDashes ? [Array("--".utf8)] : []) + operands
    return ([table.command] + arguments.map(shellWord)).joined(separator: " ")
  }

  /// The options that were typed, by their long names, and each value as `rewrite` makes it.
  func typedWords(without dropped: [String], rewriting rewrite: (Option, [UInt8]) -> [UInt8]) -> [[UInt8]] {
    withoutDefaults.entries.filter { !dropped.contains($0.option.name) }.flatMap { entry in
      let name = entry.isOn ? entry.option.name : entry.option.oppositeName ?? entry.option.name
      return [Array("--\(name)".utf8)]
        + (entry.option.value == nil ? [] : [rewrite(entry.option, entry.bytes)])
    }
  }

  package func has(_ option: Option) -> Bool {
    entries.last { $0.option.name == option.name }?.isOn ?? false
  }

  func allBytes(_ option: Option) -> [[UInt8]] {
    entries.filter { $0.option.name == option.name }.map(\.bytes)
  }

  func allTexts(_ option: Option) -> [String] {
    allBytes(option).map { String(decoding: $0, as: UTF8.self) }
  }

  func bytes(_ option: Option) -> [UInt8]? { allBytes(option).last }
  func text(_ option: Option) -> String? { allTexts(option).last }
  package func choice(_ option: Option) -> String? { text(option)?.lowercased() }
  func port(_ option: Option) -> UInt16? { text(option).flatMap { UInt16($0) } }

  func size(_ option: Option) -> UInt64? { text(option).flatMap(ByteCount.parse) }
  func time(_ option: Option) -> Duration? {
    text(option).flatMap(option.value == .lifetime ? TimeSpan.parseLifetime : TimeSpan.parse)
  }
}
