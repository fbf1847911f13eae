from termkernel.cli.app import main

main()
