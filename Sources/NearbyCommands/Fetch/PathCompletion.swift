import Nearby
import NearbyFrontEnd
import NearbyService
import NearbySystem
import NearbyTerminal
import NearbyTransfer

/// `nearget --complete`: the paths of a share that begin with the last word of a command line.
///
/// It says nothing of any failure, and the sharer asks nobody about it.
struct PathCompletion: Sendable {
  private let invocation: Invocation
  private let sharer: String?
  private let typed: [UInt8]

  init(of line: [UInt8], at usual: String?, in invocation: Invocation) {
    var words = Self.words(in: line)
    typed = words.popLast() ?? []
    let texts = words.map { String(decoding: $0, as: UTF8.self) }
    let given = zip(texts, texts.dropFirst() + [""]).compactMap { word, next -> String? in
      ["--from", "-f"].contains(word) ? next : word.hasPrefix("--from=") ? String(word.dropFirst(7)) : nil
    }
    sharer = given.last ?? usual
    self.invocation = invocation
  }

  func run() async -> ExitStatus {
    guard let sharer else { return .success }
    let folder = Array(typed[..<(typed.lastIndex(of: BytePath.separator).map { $0 + 1 } ?? 0)])
    let entries = try? await withTimeout(CommandLimits.pathCompletionWait) {
      try await withFetcher(invocation.setup.device(), options: invocation.setup.searchOptions) {
        try await $0.list(RelativePath(asTyped: folder), at: Recipient(sharer), mayAsk: false)
      }
    }
    let candidates = (entries ?? []).map {
      folder + $0.name.bytes + ($0.isFolder ? [BytePath.separator] : [])
    }
    .filter { $0.starts(with: typed) && Self.isPrintable($0) }
    try? invocation.output.console.write(candidates.flatMap { $0 + "\n".utf8 }, to: .output)
    return .success
  }

  /// A shell shows a candidate as it is, and takes a line's end for the candidate's.
  private static func isPrintable(_ bytes: [UInt8]) -> Bool {
    String(validating: bytes, as: UTF8.self)?.unicodeScalars.allSatisfy {
      $0.isASCII
        ? (32..<127).contains($0.value) : ![.control, .format].contains($0.properties.generalCategory)
    } ?? false
  }

  /// Splits a line by a shell's quotes and backslashes, and expands nothing. The last word may be empty.
  private static func words(in line: [UInt8]) -> [[UInt8]] {
    var (words, word, rest): ([[UInt8]], [UInt8], ArraySlice<UInt8>) = ([], [], line[...])
    var quote: Unicode.Scalar?
    while let byte = rest.popFirst() {
      switch Unicode.Scalar(byte) {
      case "\\" where quote != "'": if let escaped = rest.popFirst() { word.append(escaped) }
      case let mark where mark == quote: quote = nil
      case "'" where quote == nil, "\"" where quote == nil: quote = Unicode.Scalar(byte)
      case " " where quote == nil: if !word.isEmpty { words.append(exchange(&word, with: [])) }
      default: word.append(byte)
      }
    }
    return words + [word]
  }
}
