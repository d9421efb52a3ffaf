from mltagger.cli.main import main

main()
