import NearbyFrontEnd
import NearbyTerminal
import NearbyWeb

extension CommandOutput {
  func draw(qrCode text: String) {
    guard isChatty else { return }
    do {
      console.log(bitmap: try QRCode(text).rows)
    } catch {
      notice("there is no QR code: \(error)")
    }
  }

  /// Prints a page's address, with its QR code. A page that offers nothing takes uploads.
  func show(_ page: PageStatus, offering offered: TerminalText?) {
    draw(qrCode: page.url)
    let purpose: TerminalText = offered.map { "get \($0)" } ?? "send from a phone or a browser"
    message("Scan the code, or open this address, to \(purpose):")
    result("\(page.url, .accent)")
    event("web") {
      $0.add("url", page.url)
      guard let fingerprint = page.fingerprint else { return }
      $0.add("fingerprint", fingerprint)
      $0.add("pin", page.pin)
    }
    guard let fingerprint = page.fingerprint, let pin = page.pin else { return }
    message(
      "Expect the browser to warn of the certificate, which this machine made. Choose Advanced, and go on.")
    message("To be sure that nobody is in between, compare its SHA-256 fingerprint first:")
    message("  \(fingerprint, .bold)")
    step("For curl: -k --pinnedpubkey \(pin)")
  }
}
