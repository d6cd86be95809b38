import Nearby
import NearbyFrontEnd
import NearbyService
import NearbySystem
package import NearbyTerminal
package import NearbyTransfer

extension CommandOutput {
  /// Prints `entry` events, or a line for each entry, by name.
  func list(_ entries: [SharedEntry]) async throws {
    let names = entries.map(\.name.raw)
    let order = entries.indices.sorted { names[$0] < names[$1] }
    try await list(order.map { entries[$0] }, as: "entry") { line, entry in
      line.add("path", path: entry.path.bytes, exactKey: "path_hex")
      line.add("kind", entry.kind.rawValue)
      line.add("size", entry.size)
      line.add("modified", entry.timestamp?.rfc3339)
    } or: {
      line(for: $0)
    }
  }

  private func line(for entry: SharedEntry) -> TerminalText {
    let path: TerminalText = "\(bytes: entry.path.bytes + (entry.isFolder ? [BytePath.separator] : []))"
    return detail == .quiet ? path : entry.detail + "  " + path
  }
}

extension SharedEntry: TreeItem {
  package var label: [UInt8] { name.bytes }
  package var isFolder: Bool { kind == .folder }

  /// `   1.50 MB  2025-01-31 18:00:00`
  package var detail: TerminalText {
    let amount = size.map { Quantity.bytes($0) } ?? kind.rawValue
    let time = timestamp?.localText ?? ""
    return "\(String(repeating: " ", count: max(0, 9 - amount.utf8.count)) + amount + "  " + time)"
  }
}

extension Console {
  /// Lets the user walk a share from its `top`, and returns what is to be fetched.
  func browse(_ top: [SharedEntry], of sharer: Recipient, by fetcher: Fetcher) async throws -> [RelativePath]
  {
    do {
      return try await browse(
        top, named: fetcher.host(for: sharer)?.name ?? "", verb: "fetch", maximum: FileLimits.offeredNames
      ) { try await fetcher.list($0.path, at: sharer) }.map(\.path)
    } catch is ConsoleError {
      throw NearbyError(.cancelled, "nothing was chosen")
    }
  }
}
