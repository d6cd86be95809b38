import CAdwaita
import Glibc
import Nearby
import NearbyAppModel
import NearbyFrontEnd
import NearbySystem

/// `nearby [PATH]...`. A second call hands its paths to the first, and ends.
@main @MainActor enum Program {
  static let id: String = WindowLauncher.applicationID

  private static var window: MainWindow?

  // Not async: it would then be a job of the main queue, and no other could run.
  static func main() {
    CurrentProcess.reserveStandardStreams()
    Signal.brokenPipe.ignore()
    Signal.fileTooLarge.ignore()
    CurrentProcess.raiseDescriptorLimit()
    switch Launch(CurrentProcess.arguments) {
    case .print(let text): print(text)
    case .refuse(let reason):
      _ = Array("nearby: \(reason)\n".utf8).withUnsafeBytes { write(STDERR_FILENO, $0.baseAddress, $0.count) }
      exit(2)
    case .open(let paths): exit(run(opening: paths))
    }
  }

  private static func run(opening paths: [BytePath]) -> Int32 {
    g_set_prgname(id)
    g_set_application_name("Nearby")
    runMainActorOnGLib()
    let application: UnsafeMutablePointer<GApplication> = adw_application_new(id, G_APPLICATION_HANDLES_OPEN)
      .cast()
    connect(application, "activate") { open(nil, in: application) }
    connect(application, "open") { arguments in
      let files = g_value_get_pointer(arguments).assumingMemoryBound(to: OpaquePointer?.self)
      let paths = UnsafeBufferPointer(start: files, count: Int(g_value_get_int(arguments + 1))).compactMap(
        BytePath.init(file:))
      open(paths.isEmpty ? nil : .files(paths), in: application)
      return true
    }
    // The paths are absolute, so GIO takes none for an option or an address.
    var words = (["nearby"] + paths).map { path in
      (path.bytes.map(CChar.init(truncatingIfNeeded:)) + [0]).withUnsafeBufferPointer {
        g_strdup($0.baseAddress)
      }
    }
    words.append(nil)
    return g_application_run(application, Int32(words.count - 1), &words)
  }

  private static func open(_ chosen: Chosen?, in application: UnsafeMutablePointer<GApplication>) {
    // A window of text and buttons starts much sooner, and in half the memory, without OpenGL.
    if window == nil, CurrentProcess.environment("GSK_RENDERER") == nil {
      g_object_set_data(UnsafeMutablePointer(gdk_display_get_default()), "gsk-renderer", g_strdup("cairo"))
    }
    window = window ?? MainWindow(of: application)
    window?.model.open(with: chosen)
  }
}
