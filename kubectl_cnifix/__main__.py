from kubectl_cnifix.cli import main

raise SystemExit(main())
