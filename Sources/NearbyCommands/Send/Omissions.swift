import Nearby
import NearbyFrontEnd
import NearbyService
import NearbySystem
import NearbyTerminal
import NearbyTransfer

extension CommandOutput {
  /// Runs a send of `source`, and ends its summary with what was left out.
  ///
  /// A path that was named, and left out by no word of this command line, makes the status 5.
  func summingUp(_ source: Source, _ send: () async throws -> ExitStatus) async rethrows -> ExitStatus {
    for omission in source.omissions { event("left_out") { $0.add(omission) } }
    let status = try await send()
    for omission in source.omissions {
      let setting = omission.cause == .git && omission.isDefault ? "; the config file sets gitignore" : ""
      let line = "\(omission)\(setting)"
      // However quiet it is to be, a named path does not stay behind in silence.
      if detail == .quiet, omission.named != nil, !omission.isDefault { complain(line) }
      message(TerminalText(sentence: line.prefix(1).uppercased() + line.dropFirst()))
    }
    guard let omission = source.omissions.first(where: { $0.isDefault && $0.named != nil }),
      let path = omission.named
    else { return status }
    let advice =
      omission.cause.isRule ? "; --exclude '!NAME' takes it back, and --no-config drops the rule" : ""
    let shortfall = fail(NearbyError(.incomplete, "'\(path)' was named but is left out\(advice)"))
    return status == .success ? shortfall : status
  }
}

extension JSONLine {
  fileprivate mutating func add(_ omission: Omission) {
    let (cause, list): (String, String?) =
      switch omission.cause {
      case .patterns(let origin): ("pattern", origin.title)
      case .git: ("git", nil)
      case .key: ("key", nil)
      case .special: ("special", nil)
      case .name: ("name", nil)
      }
    add("cause", cause)
    add("by", list)
    add("default", omission.isDefault)
    add("files", omission.fileCount)
    add("folders", omission.folderCount)
    add("paths", omission.examples.map { String(decoding: $0.bytes, as: UTF8.self) })
  }
}
