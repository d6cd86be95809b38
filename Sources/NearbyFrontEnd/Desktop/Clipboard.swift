import Nearby
import NearbySystem
import NearbyTransfer

/// The desktop's clipboard, through `wl-clipboard` on Wayland and `xclip` on X.
struct Clipboard: Sendable {
  enum Contents: Sendable {
    case text(String)
    /// Files that were copied in a file manager.
    case files([BytePath])
    /// What can only be sent as a file, such as an image.
    case data([UInt8], extension: String)
  }

  /// The command lines for one kind of display.
  private struct Tool: Sendable {
    let display: String
    let package: String
    let listTypes: [String]
    /// The type follows.
    let paste: [String]
    let copy: [String]
  }

  /// Under Wayland, `xclip` still works where there is an X server too.
  private static let tools: [Tool] = [
    Tool(
      display: "WAYLAND_DISPLAY", package: "wl-clipboard", listTypes: ["wl-paste", "--list-types"],
      paste: ["wl-paste", "--no-newline", "--type"], copy: ["wl-copy", "--type", "text/plain;charset=utf-8"]),
    Tool(
      display: "DISPLAY", package: "xclip",
      listTypes: ["xclip", "-selection", "clipboard", "-out", "-target", "TARGETS"],
      paste: ["xclip", "-selection", "clipboard", "-out", "-target"],
      copy: ["xclip", "-selection", "clipboard", "-in"]),
  ]
  private static let textTypes: [String] = [
    "text/plain;charset=utf-8", "UTF8_STRING", "text/plain", "STRING",
  ]
  private static let imageTypes: KeyValuePairs<String, String> = [
    "image/png": "png", "image/jpeg": "jpg", "image/webp": "webp", "image/gif": "gif", "image/svg+xml": "svg",
    "image/tiff": "tiff", "image/bmp": "bmp",
  ]

  /// Added to this process's environment.
  var variables: [String: [UInt8]] = [:]

  /// The program stays behind to hold the text, so that outlasts this process.
  func write(_ text: String) async throws {
    try await withTool { tool in
      guard try await program(tool.copy).run(feeding: Array(text.utf8)) == .exited(0) else {
        throw NearbyError(.systemFailure, "\(tool.copy[0]) cannot reach the display")
      }
    }
  }

  /// Files count before text, as a file manager offers their names too; and text before an image, as an office
  /// program offers a picture of what was copied.
  func read() async throws -> Contents {
    try await withTool { tool in
      let types = String(decoding: try await output(of: tool.listTypes), as: UTF8.self).split(separator: "\n")
      func contents(_ type: String) async throws -> [UInt8]? {
        guard types.contains(type[...]) else { return nil }
        let bytes = try await output(of: tool.paste + [type])
        return bytes.isEmpty ? nil : bytes
      }
      let addresses = try await contents("text/uri-list")
      if let files = addresses.flatMap(Self.files) { return .files(files) }
      for type in Self.textTypes {
        guard let bytes = try await contents(type) else { continue }
        return String(validating: bytes, as: UTF8.self).map(Contents.text) ?? .data(bytes, extension: "txt")
      }
      for (type, ending) in Self.imageTypes {
        if let bytes = try await contents(type) { return .data(bytes, extension: ending) }
      }
      if let addresses { return .text(String(decoding: addresses, as: UTF8.self).trimmed) }
      throw NearbyError(
        .unreadableSource, "the clipboard holds no text, image or files; copy something first")
    }
  }

  /// The paths in a `text/uri-list`, unless it names anything but this machine's files.
  private static func files(in list: [UInt8]) -> [BytePath]? {
    let lines = list.split { $0 == 0x0A || $0 == 0x0D || $0 == 0 }.filter { $0.first != UInt8(ascii: "#") }
    let starts = ["", "localhost", CurrentProcess.hostName].map { "file://\($0)/".utf8 }
    let paths = lines.compactMap { line in
      starts.first(where: line.starts).map {
        BytePath(PercentCoding.decode(line.dropFirst($0.count - 1)))
      }
    }
    return paths.isEmpty || paths.count < lines.count ? nil : paths
  }

  /// Runs `body` with the first tool that has a display and is installed.
  private func withTool<Value: Sendable>(_ body: @escaping @Sendable (Tool) async throws -> Value)
    async throws -> Value
  {
    func setting(_ name: String) -> [UInt8]? { variables[name] ?? CurrentProcess.environment(name) }
    // GNOME lets only the window that has the focus use Wayland's clipboard, so `wl-copy` may wait for ever.
    let isGNOME = setting("XDG_CURRENT_DESKTOP")?.split(separator: 0x3A).contains {
      $0.elementsEqual("GNOME".utf8)
    }
    let tools = (isGNOME == true ? Self.tools.reversed() : Self.tools).filter { setting($0.display) != nil }
    for tool in tools {
      do {
        if let value = try await withTimeout(DesktopLimits.answerTime, { try await body(tool) }) {
          return value
        }
        let step = tool.package == tools.first?.package ? "" : "; install \(tools[0].package)"
        throw NearbyError(.systemFailure, "the program that holds the clipboard does not answer\(step)")
      } catch let error as SystemError where error.code == .fileTooLarge {
        throw NearbyError(
          .limitExceeded,
          "the clipboard holds over \(DesktopLimits.clipboardBytes >> 20) MiB; save it, and send the file")
      } catch let error as SystemError where error.code == .notFound {}
    }
    throw NearbyError(
      .systemFailure,
      tools.first.map { "the clipboard needs \($0.package); install it" }
        ?? "there is no clipboard here: neither WAYLAND_DISPLAY nor DISPLAY is set")
  }

  /// Empty if the program fails, as both do for an empty clipboard.
  private func output(of words: [String]) async throws -> [UInt8] {
    let (ending, bytes) = try await program(words).run(collecting: DesktopLimits.clipboardBytes)
    return ending == .exited(0) ? bytes : []
  }

  private func program(_ words: [String]) -> ChildProcess {
    ChildProcess(words.map { Array($0.utf8) }, variables: variables, output: .discarded)
  }
}
